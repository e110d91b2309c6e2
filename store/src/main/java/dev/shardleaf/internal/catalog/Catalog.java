package dev.shardleaf.internal.catalog;

import dev.shardleaf.PartitionState;
import dev.shardleaf.ShardleafException;
import dev.shardleaf.TableOptions;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.sync.Closures;
import dev.shardleaf.internal.definition.TableDefinition;
import dev.shardleaf.internal.journal.Journal;
import dev.shardleaf.internal.journal.TableJournal;
import dev.shardleaf.internal.meters.Meters;
import dev.shardleaf.internal.meters.StoreMeters;
import dev.shardleaf.internal.partition.Eviction;
import dev.shardleaf.internal.partition.Expiry;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.PagePartitions;
import dev.shardleaf.internal.partition.PendingRows;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.partition.StoreParts;
import dev.shardleaf.internal.read.ReadScope;
import dev.shardleaf.internal.room.Room;
import dev.shardleaf.internal.versions.Snapshots;
import dev.shardleaf.internal.versions.Viewpoint;
import dev.shardleaf.internal.write.AtomicWrite;
import dev.shardleaf.internal.write.WriteScope;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A store's tables by name, and the memory that they share. Thread-safe. */
public final class Catalog {
    /** Tables take heap, which the memory cap does not bound. */
    private static final int MAX_TABLES = 16_384;

    /** At most one part in so many of the cap is kept for reopening. */
    private static final int REOPENING_PARTS = 16;

    private final PagePool pool;
    private final Journal journal;

    /** Held to add or remove a table, so that the journal sees a name come and go in order. */
    private final ReentrantLock naming = new ReentrantLock();

    private final StoreParts parts;
    private final Expiry expiry;
    private final Snapshots snapshots;
    private final Eviction eviction;
    private final Room room;
    private final ConcurrentHashMap<String, RawTable> tables = new ConcurrentHashMap<>();
    private final StoreMeters meters = new StoreMeters();

    private volatile Monitor monitor = Monitor.NONE;

    // Guarded by this.
    private long partitionCount;
    private boolean keepsPagesForReopening;

    public Catalog(long maxBytes, int pageBytes) {
        this(maxBytes, 0, pageBytes, Journal.NONE);
    }

    /** Creates a store whose recovery may pass the cap by the overdraft, until {@link #keepPagesForReopening}. */
    public Catalog(long maxBytes, long overdraftBytes, int pageBytes, Journal journal) {
        this.journal = journal;
        this.pool = new PagePool(maxBytes, overdraftBytes, pageBytes, "The store is closed. Open a new one.");
        this.snapshots = new Snapshots(pool);
        this.expiry = new Expiry(pool);
        this.eviction = new Eviction(pool);
        PagePartitions pagePartitions = new PagePartitions();
        this.room = new Room(pool, snapshots, expiry, eviction, pagePartitions, this::usedPartitions);
        this.parts = new StoreParts(pool, journal, snapshots, expiry, eviction, pagePartitions, room);
    }

    public PagePool pool() {
        return pool;
    }

    public Journal journal() {
        return journal;
    }

    public Meters readMeters() {
        return meters.read();
    }

    public Monitor monitor() {
        return monitor;
    }

    /** Shows the tables in a monitor from now on. No one else may be using the store yet. */
    public void showIn(Monitor newMonitor) {
        monitor = newMonitor;
        tables.values().forEach(newMonitor::showTable);
    }

    public Snapshots snapshots() {
        return snapshots;
    }

    public Expiry expiry() {
        return expiry;
    }

    public Eviction eviction() {
        return eviction;
    }

    /** Lets tables evict, and holds them to their bounds. No one else may be using the store yet. */
    public void startEvicting() {
        eviction.start();
        tables.values().forEach(RawTable::applyBound);
    }

    /** Opens a snapshot, which {@code what} names in messages. */
    public Viewpoint openSnapshot(String what) {
        room.prepareForSnapshot();
        return snapshots.open(what);
    }

    public Room room() {
        return room;
    }

    /**
     * Keeps a page for each partition from writers. A recovery places the same rows in another order, and so may need one page more in
     * any partition.
     */
    public synchronized void keepPagesForReopening() {
        keepsPagesForReopening = true;
        countPartitions(0);
    }

    public @Nullable RawTable find(String name) {
        pool.readGate().checkNotClosed();
        return tables.get(name);
    }

    /** Returns the table of this name, whatever its definition, or creates it with this one. */
    public RawTable findOrCreate(TableDefinition definition) {
        return findOrCreate(definition, initialStateOf(definition));
    }

    /** Like {@link #findOrCreate(TableDefinition)}, with a new table's partitions in this state whatever its options. */
    public RawTable findOrCreate(TableDefinition definition, PartitionState initialState) {
        RawTable table = find(definition.name());
        if (table != null) {
            return table;
        }
        return whileNaming(
                () -> Objects.requireNonNullElseGet(find(definition.name()), () -> create(definition, initialState)));
    }

    /** Adds a table that the journal has already. */
    public RawTable add(TableDefinition definition, PartitionState initialState, TableJournal tableJournal) {
        RawTable table = new RawTable(parts, definition, initialState, tableJournal);
        meters.add(table.meters());
        TableOptions options = definition.options();
        table.rank(options.evictWhenFull(), options.maxMemory().isPresent());
        table.applyBound();
        tables.put(definition.name(), table);
        countPartitions(table.partitionCount());
        monitor.showTable(table);
        return table;
    }

    /** Returns a live view, which is empty once the store is closed. */
    public Collection<RawTable> tables() {
        return Collections.unmodifiableCollection(tables.values());
    }

    public Set<String> names() {
        pool.readGate().checkNotClosed();
        return Collections.unmodifiableSet(new TreeSet<>(tables.keySet()));
    }

    public boolean drop(String name) {
        boolean[] found = {false};
        pool.write(() -> found[0] = free(whileNaming(() -> remove(name))));
        journal.sync();
        return found[0];
    }

    /** Puts an empty table in the place of any that has its name. A crash leaves the one or the other. */
    public void replace(TableDefinition definition) {
        pool.write(() -> free(whileNaming(() -> {
            RawTable old = tables.get(definition.name());
            create(definition, initialStateOf(definition));
            return old;
        })));
    }

    public void verify() {
        Closures.refuseIfInside();
        pool.writeGate().shut();
        try (var inside = Closures.enter(pool)) { // A user's partitioner runs here.
            long pages = snapshots.verify() + eviction.verify();
            for (LocalPartition partition : usedPartitions()) {
                pages += partition.verify();
            }
            for (RawTable table : tables.values()) {
                pages += table.pendingRows().stream()
                        .mapToLong(PendingRows::verify)
                        .sum();
            }
            pool.verify(pages);
        } catch (IllegalStateException damage) {
            throw new ShardleafException(String.valueOf(damage.getMessage()), damage);
        } finally {
            pool.writeGate().reopen();
        }
    }

    public void close() {
        Closures.refuseIfInside();
        room.expirer().stop();
        tables.values().forEach(table -> table.listeners().flush()); // While they can still use the store.
        pool.writeGate().close();
        eviction.close();
        pool.close();
        tables.values().forEach(table -> table.listeners().close());
        monitor.close();
        ShardleafException closed = new ShardleafException("The store was closed.");
        for (RawTable table : tables.values()) {
            table.usedPartitions().forEach(partition -> partition.watchers.loseAll(closed));
        }
        naming.lock(); // Waits for a table that is being created.
        try {
            tables.clear();
        } finally {
            naming.unlock();
        }
        forgetScratch();
    }

    private synchronized void countPartitions(int more) {
        partitionCount += more;
        if (keepsPagesForReopening) {
            pool.keepBack((int) Math.min(partitionCount, pool.maxBytes() / pool.pageSize() / REOPENING_PARTS));
        }
    }

    /** Creates a table, in the place of any that has its name. */
    private RawTable create(TableDefinition definition, PartitionState initialState) {
        RawTable old = tables.get(definition.name());
        if (old == null && tables.size() >= MAX_TABLES) {
            throw new IllegalStateException(
                    "The store has %,d tables, which is the limit, so '%s' was not created. Drop some, or let several share one."
                            .formatted(MAX_TABLES, definition.name()));
        }
        TableJournal fresh =
                journal.create(definition, initialState, old == null ? TableJournal.NONE : old.tableJournal());
        if (old != null) {
            monitor.hide("Table", definition.name());
        }
        return add(definition, initialState, fresh);
    }

    private static PartitionState initialStateOf(TableDefinition definition) {
        return definition.options().startOwning() ? PartitionState.OWNING : PartitionState.EVICTED;
    }

    /** Returns whether there was a table. */
    private boolean free(@Nullable RawTable table) {
        if (table == null) {
            return false;
        }
        table.drop();

        meters.retire(table.meters());
        countPartitions(-table.partitionCount());
        forgetScratch();
        return true;
    }

    /** The journal hears first, so that a checkpoint never takes a table that is being emptied for one that stays. */
    private @Nullable RawTable remove(String name) {
        RawTable table = tables.get(name);
        if (table != null) {
            journal.admit(0);
            table.tableJournal().dropped();
            monitor.hide("Table", name);
        }
        return tables.remove(name);
    }

    private <T extends @Nullable Object> T whileNaming(Supplier<T> change) {
        naming.lock();
        try {
            return change.get();
        } finally {
            naming.unlock();
        }
    }

    private List<LocalPartition> usedPartitions() {
        List<LocalPartition> used = new ArrayList<>();
        tables.values().forEach(table -> used.addAll(table.usedPartitions()));
        return used;
    }

    /** Pooled scopes still point at the partitions that they last used. */
    private static void forgetScratch() {
        ReadScope.POOL.drain();
        WriteScope.POOL.drain();
        AtomicWrite.forgetScratch();
        Snapshots.forgetScratch();
    }
}
