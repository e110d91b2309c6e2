package dev.shardleaf.internal.partition;

import dev.shardleaf.IndexKind;
import dev.shardleaf.PartitionState;
import dev.shardleaf.PartitionStateException;
import dev.shardleaf.Partitioner;
import dev.shardleaf.StorageException;
import dev.shardleaf.StoreFullException;
import dev.shardleaf.btree.internal.KeyRange;
import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.page.PageBudget;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.sync.Closures;
import dev.shardleaf.internal.definition.TableDefinition;
import dev.shardleaf.internal.journal.Journal;
import dev.shardleaf.internal.journal.TableJournal;
import dev.shardleaf.internal.meters.Meters;
import dev.shardleaf.internal.versions.TableHistory;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** A table as bytes: its definition, and those of its partitions that have ever been used. Thread-safe. */
public final class RawTable {
    public static final Set<PartitionState> ANY_STATE = Set.of(PartitionState.values());

    private static final int JOURNAL_BYTES_PER_SECTION = 48;

    /** A store has room if more than one part in so many is free. */
    private static final int ROOMY_PARTS = 16;

    private final StoreParts store;
    private final Journal journal;
    private final TableJournal tableJournal;
    private final PagePool pool;
    private final Expiry expiry;

    private final Listeners listeners = new Listeners(this);
    private final TableHistory history;

    private final KeyOrder order;
    private final KeyPlacer placer;
    private final AtomicReferenceArray<LocalPartition> partitions;
    private final PartitionState initialState;
    private final IdCounter ids = new IdCounter();
    private final Meters meters = new Meters();
    private final ReentrantLock redefining = new ReentrantLock();
    private final Misses misses = new Misses();
    private final PageBudget budget = new PageBudget(this::describeBound);
    private final ScanHabit scanHabit = new ScanHabit();
    private final Set<PendingRows> pendingRows = ConcurrentHashMap.newKeySet();
    private volatile boolean dropped;

    // They change under the monitor of the listeners, as partitions are created.
    private volatile TableDefinition definition;
    private volatile Lifespan lifespan;
    private volatile @Nullable Ranking ranking;

    public RawTable(
            StoreParts store, TableDefinition definition, PartitionState initialState, TableJournal tableJournal) {
        this.store = store;
        this.journal = store.journal();
        this.tableJournal = tableJournal;
        this.definition = definition;
        this.pool = store.pool();
        this.expiry = store.expiry();
        this.lifespan = Lifespan.of(definition.options());
        this.initialState = initialState;
        this.placer = new KeyPlacer(this, definition.options());
        this.order = definition.options().index() == IndexKind.HASH
                ? KeyOrder.hashedBy(tableJournal.secret())
                : KeyOrder.BYTES;
        this.history =
                new TableHistory(store.snapshots(), order, definition.options().partitions());
        this.partitions = new AtomicReferenceArray<>(definition.options().partitions());
    }

    public TableDefinition definition() {
        return definition;
    }

    /** Returns the store's journal. */
    public Journal journal() {
        return journal;
    }

    public ScanHabit scanHabit() {
        return scanHabit;
    }

    public TableJournal tableJournal() {
        return tableJournal;
    }

    /** Takes a partitioner of the right name, if the table was recovered without its own. */
    public void supplyPartitioner(Partitioner supplied) {
        if (placer.lacksPartitioner()) {
            synchronized (listeners) {
                definition = definition.with(definition.options().partitioner(supplied), definition.changedAt());
            }
            placer.supply(supplied);
        }
    }

    /** Throws while the table lacks its partitioner, so that {@link #partitionOf} finds only keys that it has. */
    public void checkCanPlaceKeys() {
        placer.checkCanPlaceKeys();
    }

    public String name() {
        return definition.name();
    }

    public TableHistory history() {
        return history;
    }

    public Expiry expiry() {
        return expiry;
    }

    /** Returns the deadline of a row that is put now and is given none. Without a time to live it reads no clock. */
    public long defaultDeadline() {
        return expiry.deadlineIn(lifespan.millis());
    }

    public Lifespan lifespan() {
        return lifespan;
    }

    /** Returns the deadline of a row that a closure has found, which is later than before if rows expire after access. */
    public long deadlineAfterUse(long deadline) {
        return lifespan.isDue(deadline, expiry.lastReading()) ? defaultDeadline() : deadline;
    }

    public int pageBytes() {
        return pool.pageSize();
    }

    public int maxKeyBytes() {
        return Index.maxKeyBytes(pool.pageSize());
    }

    /** Returns the order in which each partition's index takes batches and yields scans. */
    public KeyOrder order() {
        return order;
    }

    /** Throws {@link UnsupportedOperationException} unless the table keeps its keys in the order of their bytes. */
    public void checkOrdered() {
        checkOpen();
        if (order.isHashed()) {
            throw new UnsupportedOperationException(
                    ("Table '%s' has a HASH index, which keeps no order of keys. Scan all of it and filter, or create"
                                    + " the table with IndexKind.TREE.")
                            .formatted(name()));
        }
    }

    public int partitionCount() {
        return partitions.length();
    }

    public int partitionOf(RowList rows, int row) {
        return placer.partitionOf(rows, row);
    }

    /** Returns a partition, creating its object if this is its first use. */
    public LocalPartition partition(int number) {
        LocalPartition partition = partitions.get(number);
        return partition != null ? partition : createPartition(number);
    }

    /** Returns a partition, or null if it has never been used, and so is empty and in its {@link #initialState()}. */
    public @Nullable LocalPartition usedPartition(int number) {
        return partitions.get(number);
    }

    public PartitionState initialState() {
        return initialState;
    }

    /** Returns the number of rows in the readable partitions that have not expired. */
    public long size() {
        return size(ANY_STATE);
    }

    /** Like {@link #size()}, for the partitions in these states. */
    public long size(Set<PartitionState> states) {
        checkOpen();
        return room().countLive(readablePartitions(states, KeyRange.all()));
    }

    /** Returns those of a range's {@link #usedPartitions(KeyRange)} that are readable and in one of these states. */
    public List<LocalPartition> readablePartitions(Set<PartitionState> states, KeyRange range) {
        List<LocalPartition> chosen = usedPartitions(range);
        chosen.removeIf(partition -> {
            LocalPartition.Holding holding = partition.shown();
            return !holding.isReadable() || !states.contains(holding.state());
        });
        return chosen;
    }

    /** Counts the pages of the indexes, by verifying them. No writer may be at work. */
    public long countIndexPages() {
        checkOpen();
        return usedPartitions().stream()
                .mapToLong(partition -> partition.holding().data().index.verify((key, link) -> {}))
                .sum();
    }

    public void clear() {
        clearPartitions(LocalPartition::size);
        eviction().fitPolicies();
        journal.acknowledge();
    }

    /** Returns the sum of the counts. It is one write, so a snapshot sees all of it or none. */
    public long clearPartitions(ToLongFunction<LocalPartition> count) {
        paceForListeners();
        enterWrite();
        try {
            checkOpen();
            misses.overtakeIf(miss -> true);
            return usedPartitions().stream()
                    .mapToLong(partition -> partition.clear(count))
                    .sum();
        } finally {
            leaveWrite();
        }
    }

    /** Holds the open bulk loads, so that a check of the store counts their pages and a drop frees them. */
    public Set<PendingRows> pendingRows() {
        return pendingRows;
    }

    public boolean isOpen() {
        return !dropped && !pool.readGate().isClosed();
    }

    /** Throws {@link IllegalStateException} if the store is closed or the table dropped. */
    public void checkOpen() {
        pool.readGate().checkNotClosed();
        if (dropped) {
            throw new IllegalStateException("Table '" + name() + "' was dropped. Open it again to create it anew.");
        }
    }

    public PagePool pool() {
        return pool;
    }

    /** Holds a writer back while a listener is behind. The caller must be outside the write gate. */
    public void paceForListeners() {
        listeners.pace();
    }

    public Meters meters() {
        return meters;
    }

    PagePartitions pagePartitions() {
        return store.pagePartitions();
    }

    public Eviction eviction() {
        return store.eviction();
    }

    public boolean evicts() {
        return ranking != null;
    }

    /** Returns whether the store has room, so that a row which is evicted for the table's bound can be kept for snapshots. */
    public boolean evictsForBoundAlone() {
        return budget.isLimited() && pool.freePageCount() > pool.maxBytes() / pageBytes() / ROOMY_PARTS;
    }

    /** Evicts what is past the bound, unless the disk refuses that. The caller is inside the write gate, and holds no partition. */
    public void evictToBound() {
        try {
            if (evicts() && budget.left() < 0) {
                room().fitBound(this, 0);
            }
        } catch (StorageException e) {
            // What the caller has done stands. The next write that needs a page evicts, or is refused.
        }
    }

    /** Returns what ranks the rows, or null unless the table evicts. */
    public @Nullable Ranking ranking() {
        return ranking;
    }

    /** Readies the ranking for rows that are about to be written. The caller is inside the write gate, and holds no partition. */
    public void prepareRanking(RowList rows) {
        Ranking own = ranking;
        if (own != null) {
            own.prepareFor(this, rows);
        }
    }

    /**
     * Counts written keys as used. A batch does so beforehand, so that it does not evict them first.
     *
     * @param blind whether the rows are puts and removals, and not just the keys of a closure
     */
    public void noteWrites(RowList rows, boolean blind) {
        Ranking own = ranking;
        if (own != null) {
            own.noteWrites(this, rows, blind);
        }
    }

    /** Starts to load what is known of a key's uses, so that noting this one will not wait for memory. The caller is inside a gate. */
    public void touchUses(RowList keys, int row) {
        Ranking own = ranking;
        if (own != null) {
            own.policy.touch(keys, row, Ranking.seedOf(this));
        }
    }

    /** Counts the pages of the {@code OWNING} partitions. */
    public PageBudget budget() {
        return budget;
    }

    /** Holds the keys that are being read through. */
    public Misses misses() {
        return misses;
    }

    /** Is held for the whole of a change of the definition, and before any other lock. */
    public ReentrantLock redefining() {
        return redefining;
    }

    /** Takes another definition. It changes no ranking and no bound. */
    public void redefine(TableDefinition next) {
        synchronized (listeners) {
            definition =
                    next.with(next.options().partitioner(definition.options().partitioner()), next.changedAt());
            lifespan = Lifespan.of(next.options());
        }
    }

    /** Ranks the rows with other tables', alone or not at all. No writer may be at work, unless the table is being dropped. */
    public void rank(boolean evicts, boolean alone) {
        Ranking old = ranking;
        if (old == null ? !evicts : evicts && alone == (old != eviction().shared)) {
            return;
        }
        synchronized (listeners) {
            ranking = evicts ? eviction().join(this, alone) : null;
            usedPartitions()
                    .forEach(partition -> partition.holding().data().owner.setEvictable(partition.evicts()));
        }
        if (old != null) {
            eviction().leave(this, old);
        }
    }

    /** Holds the table to the bound of its definition from now on. A recovery and a read-only store have none. */
    public void applyBound() {
        OptionalLong bytes = definition.options().maxMemory();
        budget.limitTo(
                bytes.isPresent() && eviction().hasStarted() ? bytes.getAsLong() / pageBytes() : PageBudget.UNLIMITED);
    }

    private String describeBound() {
        return "All pages of the %,d-byte bound of table '%s' are in use."
                .formatted(definition.options().maxMemory().orElse(0), name());
    }

    public RoomSource room() {
        return store.room();
    }

    public Listeners listeners() {
        return listeners;
    }

    public KeyPlacer placer() {
        return placer;
    }

    public IdCounter ids() {
        return ids;
    }

    public PartitionState stateOf(int number) {
        LocalPartition partition = partitions.get(number);
        return partition == null ? initialState : partition.shown().state();
    }

    public List<LocalPartition> usedPartitions() {
        return usedPartitions(0, partitionCount());
    }

    /** Leaves out those that the partitioner gives no key of this range. */
    public List<LocalPartition> usedPartitions(KeyRange range) {
        int only = placer.partitionOf(range);
        return only < 0 ? usedPartitions() : usedPartitions(only, only + 1);
    }

    private List<LocalPartition> usedPartitions(int from, int to) {
        List<LocalPartition> used = new ArrayList<>(Math.min(to - from, 16));
        for (int number = from; number < to; number++) {
            LocalPartition partition = partitions.get(number);
            if (partition != null) {
                used.add(partition);
            }
        }
        return used;
    }

    public void enterWrite() {
        Closures.admitWrite(pool);
        pool.writeGate().enter();
    }

    public void leaveWrite() {
        try {
            history.snapshots().afterWrite();
        } finally {
            pool.writeGate().leave();
        }
    }

    /** Returns the most that rows take in the journal, if they go to so many partitions. */
    public long journalBytes(long rowBytes, int sections) {
        return rowBytes + (long) JOURNAL_BYTES_PER_SECTION * sections;
    }

    /** Waits for what a write did before it failed. Its failure is the one that the caller must see. */
    public void acknowledgeDespite(Throwable failure) {
        try {
            journal.acknowledge();
        } catch (StorageException e) {
            failure.addSuppressed(e);
        }
    }

    /** Frees every partition. A writer checks that the table is open after it pins, so none can slip in behind. */
    public void drop() {
        history.drop();
        dropped = true;
        for (LocalPartition partition : usedPartitions()) {
            ExclusiveLock.runInsideGate(List.of(partition), () -> partition.evict("the table was dropped"));
        }
        pendingRows.forEach(PendingRows::release);
        listeners.end();
        rank(false, false);
    }

    public PartitionStateException refusal(int number, PartitionState state, String verb) {
        String cure = switch (state) {
            case OWNING -> "Drop it first.";
            case MOVING -> "Wait for its transfer to finish; until then it takes only puts and removals.";
            case BACKUP -> "Use the node that owns it, or promote it with own().";
            case RENTING -> "Use its new owner, or unseal it with own().";
            case EVICTED -> "Use the node that owns it, transfer it here, or start it empty with own().";
        };
        String message = "Partition %d of table '%s' is %s, so it cannot be %s. %s";
        return new PartitionStateException(message.formatted(number, name(), state, verb, cure), number, state);
    }

    public StoreFullException full(OutOfPagesException cause) {
        return new StoreFullException("Table '" + name() + "' has no room. " + cause.getMessage()
                + " No stored row was lost. Raise maxMemory or remove rows.");
    }

    private LocalPartition createPartition(int number) {
        synchronized (listeners) {
            if (partitions.get(number) == null) {
                LocalPartition created = new LocalPartition(this, number, initialState());
                pagePartitions().add(created.holding().data(), created);
                listeners.attachTo(created);
                partitions.set(number, created);
                if (!isOpen()) { // A drop may have listed the partitions just before.
                    pagePartitions().remove(created.holding().data());
                }
            }
            return partitions.get(number);
        }
    }
}
