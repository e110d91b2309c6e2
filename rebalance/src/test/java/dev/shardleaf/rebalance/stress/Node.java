package dev.shardleaf.rebalance.stress;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.shardleaf.Codecs;
import dev.shardleaf.Durability;
import dev.shardleaf.Partition;
import dev.shardleaf.PartitionState;
import dev.shardleaf.Store;
import dev.shardleaf.StoreFullException;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.TestClock;
import dev.shardleaf.Timed;
import dev.shardleaf.internal.LocalStore;
import dev.shardleaf.internal.durable.FakeDisk;
import dev.shardleaf.internal.durable.FakeStore;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A store on a simulated disk. A crash is a picture of that disk, taken just before one of its operations. The store runs on to the end
 * of the step, but all that it does from then on is lost when the node {@linkplain #recover recovers} from the picture.
 */
final class Node implements AutoCloseable {
    private final String name;
    private final Setup setup;
    private final TestClock clock;
    private final Map<TableKind, Table<Long, String>> tables = new EnumMap<>(TableKind.class);
    private FakeDisk disk = new FakeDisk();
    private Store store;
    private long memoryBytes;
    private long pastEvictions;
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
        store.close();
        disk = afterCrash;
        crashed = false;
        try {
            open();
        } catch (StoreFullException e) {
            memoryBytes += memoryBytes / 8; // A store that was full may need a little more.
            open();
        }
        tables.replaceAll((kind, old) -> store.table(kind.name(), Codecs.LONG, Codecs.STRING));
    }

    private void crash(SplittableRandom random) {
        crashed = true; // First, so that whatever was acknowledged without this flag is in the picture.
        boolean powerCut = setup.durability() == Durability.SYNCED && random.nextBoolean();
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
