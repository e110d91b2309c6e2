package dev.shardleaf.internal.raw;

import dev.shardleaf.core.internal.Hashing;
import dev.shardleaf.core.internal.PagePool;
import dev.shardleaf.core.internal.RowList;
import dev.shardleaf.internal.policy.Policy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A store's evicting tables, and the {@link Policy} that they share. It tells the policy what they do. Thread-safe. */
public final class Eviction {
    /** Cells are fetched together for this many keys. */
    private static final int KEYS_PER_STEP = 64;

    final Policy policy;
    private final PagePool pool;
    private final List<RawTable> tables = new CopyOnWriteArrayList<>();
    private volatile boolean started;

    Eviction(PagePool pool) {
        this.pool = pool;
        this.policy = new Policy(pool);
    }

    /** Lets rows be evicted from now on. Until then none is, so a recovery and a read-only store lose no row. */
    public void start() {
        started = true;
    }

    boolean isActive() {
        return started && !tables.isEmpty();
    }

    void add(RawTable table) {
        if (table.evicts()) {
            tables.add(table);
        }
    }

    /** Forgets a table that has been dropped. The caller is inside the write gate. */
    void remove(RawTable table) {
        tables.remove(table);
        shrinkPolicy();
    }

    /** Returns the partitions that have rows to evict. */
    List<LocalPartition> candidates() {
        List<LocalPartition> candidates = evictingPartitions();
        candidates.removeIf(partition -> partition.size() == 0);
        return candidates;
    }

    /** Returns whether this many pages would be free if every row were evicted. */
    boolean couldFree(long pages) {
        return pool.freeOrEvictablePages() >= pages;
    }

    /**
     * Returns whether other threads have evictable pages in hand, be it for rows that have no entry yet, and will let go of them. A
     * thread that has taken a partition over does not count on another such, who might be counting on it.
     */
    boolean othersHoldPages() {
        List<LocalPartition> all = evictingPartitions();
        boolean tookOver = all.stream().anyMatch(partition -> partition.locks.isTakenOverByUs());
        all.removeIf(partition -> partition.locks.hasTurn() || (tookOver && partition.locks.isTakenOver()));
        return all.stream()
                        .anyMatch(partition -> partition.holding().data().owner.pagesInUse() > 0)
                || pool.hasGatheredSpares();
    }

    /** Like {@link #shrinkPolicy}, for a caller who is outside the gates. */
    void fitPolicy() {
        if (policy.pages() > 0) {
            pool.writeGate().enter();
            try {
                shrinkPolicy();
            } finally {
                pool.writeGate().leave();
            }
        }
    }

    /** Frees the pages that the policy can spare, and returns whether there were any. The caller is inside the write gate. */
    boolean shrinkPolicy() {
        int pagesBefore = policy.pages();
        policy.fit(rowsIn(candidates()));
        return policy.pages() < pagesBefore;
    }

    /** Counts rows that were read as used. */
    public void noteReads(RawTable table, RowList rows) {
        if (table.evicts() && rows.size() > 0) {
            note(table, rows, false);
        }
    }

    /**
     * Counts the keys that are about to be written as used, beforehand so that their own batch does not evict them first. The
     * caller is inside the write gate, and holds no partition.
     *
     * @param blind whether the rows are puts and removals, and not just the keys of a closure
     */
    public void noteWrites(RawTable table, RowList rows, boolean blind) {
        if (table.evicts() && rows.size() > 0) {
            if (policy.isTickDue(rows.size())) {
                List<LocalPartition> partitions = candidates();
                long rowsThatFit = pool.freePageCount() * pool.pageSize() / (rows.bytes(0, rows.size()) / rows.size());
                policy.tick(rowsIn(partitions), Math.min(rows.size(), rowsThatFit + 1), partitions.size() / 4);
            }
            policy.countChanges(note(table, rows, blind));
        }
    }

    /** Counts keys whose rows have expired as gone. */
    void noteExpired(RawTable table, RowList removals) {
        if (table.evicts()) {
            policy.countChanges(note(table, removals, true));
        }
    }

    /** Returns what keeps a table's keys apart from the same keys of another. */
    static int seedOf(RawTable table) {
        return table.name().hashCode();
    }

    static long hashOf(RowList rows, int row, int seed) {
        return Hashing.hash(rows.array(), rows.keyOffset(row), rows.keyLength(row), seed);
    }

    /** Returns about how many rows came or went. */
    private int note(RawTable table, RowList rows, boolean blind) {
        if (!policy.enter()) {
            return 0;
        }
        int seed = seedOf(table);
        int changes = 0;
        try {
            for (int from = 0; from < rows.size(); from += KEYS_PER_STEP) {
                int to = Math.min(rows.size(), from + KEYS_PER_STEP);
                for (int row = from + 1; row < to; row++) {
                    policy.prefetch(hashOf(rows, row, seed));
                }
                for (int row = from; row < to; row++) {
                    long hash = hashOf(rows, row, seed);
                    changes += ((blind && rows.isRemoval(row)) ? policy.forget(hash) : policy.use(hash)) ? 1 : 0;
                }
            }
        } finally {
            policy.leave();
        }
        return changes;
    }

    private List<LocalPartition> evictingPartitions() {
        List<LocalPartition> all = new ArrayList<>();
        tables.forEach(table -> all.addAll(table.usedPartitions()));
        all.removeIf(partition -> !partition.evicts());
        return all;
    }

    private static long rowsIn(List<LocalPartition> partitions) {
        return partitions.stream().mapToLong(LocalPartition::size).sum();
    }
}
