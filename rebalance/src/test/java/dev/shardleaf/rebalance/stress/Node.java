package dev.shardleaf.rebalance.stress;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.shardleaf.Change;
import dev.shardleaf.Codecs;
import dev.shardleaf.DiskFullException;
import dev.shardleaf.Durability;
import dev.shardleaf.Partition;
import dev.shardleaf.PartitionState;
import dev.shardleaf.Store;
import dev.shardleaf.StoreFullException;
import dev.shardleaf.Subscription;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.TestClock;
import dev.shardleaf.Timed;
import dev.shardleaf.internal.LocalStore;
import dev.shardleaf.internal.durable.FakeDisk;
import dev.shardleaf.internal.durable.FakeStore;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * A store on a simulated disk. A crash is a picture of that disk, taken just before one of its operations. The store runs on to the end
 * of the step, but all that it does from then on is lost when the node {@linkplain #recover recovers} from the picture.
 */
final class Node implements AutoCloseable {
    final Unsynced unsynced = new Unsynced();
    private final String name;
    private final Setup setup;
    private final TestClock clock;
    private final Map<TableKind, Table<Long, String>> tables = new EnumMap<>(TableKind.class);
    private final List<Subscription> subscriptions = new ArrayList<>();
    private final Set<Key> heardEvicted = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean refusedAWrite = new AtomicBoolean();
    private FakeDisk disk = new FakeDisk();
    private Store store;
    private long memoryBytes;
    private long pastEvictions;
    private long settledEvictions;
    private volatile boolean diskIsShort;
    private volatile boolean crashed;
    private volatile FakeDisk afterCrash;

    Node(String name, Setup setup, TestClock clock, boolean owning) {
        this.name = name;
        this.setup = setup;
        this.clock = clock;
        memoryBytes = setup.memoryBytes();
        open();
        for (TableKind kind : setup.tables()) {
            TableOptions options = TableOptions.defaults()
                    .index(kind.index)
                    .evictWhenFull(kind.evicts)
                    .partitions(setup.partitions())
                    .startOwning(owning);
            tables.put(kind, store.table(kind.name(), Codecs.LONG, Codecs.STRING, options));
        }
        listen();
    }

    Store store() {
        return store;
    }

    FakeDisk disk() {
        return disk;
    }

    Table<Long, String> table(TableKind kind) {
        return tables.get(kind);
    }

    Key key(TableKind kind, long id) {
        return new Key(kind, id, table(kind).partitionOf(id));
    }

    Timed<String> read(Key key) {
        return table(key.table()).getWithDeadline(key.id());
    }

    /** Returns the partition of this number in each table. */
    List<Partition<Long, String>> partitions(int number) {
        return tables.values().stream().map(table -> table.partition(number)).toList();
    }

    List<PartitionState> states(int number) {
        return partitions(number).stream().map(Partition::state).toList();
    }

    boolean owns(int number) {
        return states(number).contains(PartitionState.OWNING);
    }

    /** Checks that the partition of this number has just the model's rows, in each table. */
    void checkPartition(int number, Model model) {
        Map<Key, Timed<String>> rows = new HashMap<>();
        tables.forEach((kind, table) -> Rows.drain(table.partition(number).scan(), this, kind, rows));
        Rows.assertSame(name, model.copy(key -> key.partition() == number), rows);
        assertEquals(
                rows.size(),
                partitions(number).stream().mapToLong(Partition::size).sum(),
                "size");
    }

    long evictions() {
        return pastEvictions + store.stats().evictions();
    }

    /** Returns how many rows the node has evicted that the model may still have. */
    long newEvictions() {
        return evictions() - settledEvictions;
    }

    /** Returns whether one of the {@link #newEvictions} can be this key's. */
    boolean mayHaveEvicted(Key key) {
        subscriptions.forEach(Subscription::flush);
        return setup.mayEvict(key) && newEvictions() > 0 && (!setup.listens() || heardEvicted.contains(key));
    }

    void settleEvictions() {
        subscriptions.forEach(Subscription::flush);
        heardEvicted.clear();
        settledEvictions = evictions();
    }

    /** Has something else take all but a little of the disk, perhaps under a quota, which the store cannot see. */
    void fillDisk(SplittableRandom random) {
        disk.leaveFree(random.nextBoolean() ? 0 : random.nextInt(100_000), random.nextInt(3) == 0);
        diskIsShort = true;
    }

    void freeDisk() {
        disk.leaveFree(Long.MAX_VALUE / 4, false);
        diskIsShort = false;
    }

    boolean diskIsShort() {
        return diskIsShort;
    }

    void noteFullDisk() {
        refusedAWrite.set(true);
    }

    /** Returns true once for each time that the disk has been full, as soon as it has room. */
    boolean isBackFromFullDisk() {
        return !diskIsShort && refusedAWrite.getAndSet(false);
    }

    /** Changes the state of a partition in each table. A host cannot go on without that, so it frees the disk if it must. */
    void administer(int number, Consumer<Partition<Long, String>> change) {
        try {
            partitions(number).forEach(change);
        } catch (DiskFullException e) {
            if (!diskIsShort) {
                throw e;
            }
            freeDisk();
            partitions(number).forEach(change);
        }
    }

    /** Crashes after so many more operations on the disk, or else at {@link #recover}. */
    void crashAfter(int operations, SplittableRandom random) {
        AtomicInteger left = new AtomicInteger(operations);
        disk.observer = (operation, file) -> {
            if (left.getAndDecrement() == 0) {
                crash(random);
            }
        };
    }

    boolean hasCrashed() {
        return crashed;
    }

    /** Opens the store anew, from what the crash left. */
    void recover(SplittableRandom random) {
        disk.observer = (operation, file) -> {};
        if (!crashed) {
            crash(random);
        }
        pastEvictions = evictions();
        subscriptions.forEach(Subscription::close);
        subscriptions.clear();
        store.close();
        afterCrash.limitLike(disk);
        disk = afterCrash;
        crashed = false;
        try {
            open();
        } catch (StoreFullException e) {
            memoryBytes += memoryBytes / 8; // A store that was full may need a little more.
            open();
        }
        tables.replaceAll((kind, old) -> store.table(kind.name(), Codecs.LONG, Codecs.STRING));
        listen();
    }

    private void listen() {
        tables.forEach((kind, table) -> {
            if (setup.listens() && kind.evicts) {
                subscriptions.add(table.listen(
                        Set.of(Change.Cause.EVICTED),
                        change -> heardEvicted.add(new Key(kind, change.key(), change.partition()))));
            }
        });
    }

    private void crash(SplittableRandom random) {
        crashed = true; // First, so that whatever was acknowledged without this flag is in the picture.
        boolean powerCut = setup.durability() != Durability.WRITTEN && random.nextBoolean();
        afterCrash = powerCut ? disk.afterPowerCut(random) : disk.afterProcessCrash();
    }

    private void open() {
        store = clock.adopt(FakeStore.open(disk, setup.durability(), memoryBytes, setup.pageBytes())
                .store());
        LocalStore.catalogOf(store).startEvicting();
    }

    /** Checks that the store is sound, and that no page is left once its tables are dropped. */
    void checkForLeaks() {
        store.verify();
        store.tableNames().forEach(store::dropTable);
        assertEquals(0, store.stats().usedBytes(), "bytes leaked by " + name);
    }

    @Override
    public void close() {
        store.close();
    }

    @Override
    public String toString() {
        return name;
    }
}
