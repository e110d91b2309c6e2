package dev.shardleaf.internal.partition;

import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.policy.Policy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Evicting tables whose rows compete with each other, and the {@link Policy} that ranks them. It tells the policy what they do. A table with a
 * bound has one to itself, since it turns over at a pace of its own, and all others share one. Thread-safe.
 */
public final class Ranking {
    /** Listing a table costs about as much as passing over this many of its unused partitions. */
    private static final int SLOTS_PER_TABLE = 16;

    private static final int SLOTS_PER_CHANGE = 64;

    public final Policy policy;

    final List<RawTable> tables = new CopyOnWriteArrayList<>();

    private final PagePool pool;

    Ranking(PagePool pool) {
        this.pool = pool;
        this.policy = new Policy(pool);
    }

    /** Returns the partitions that have rows to evict, or are about to. */
    public List<LocalPartition> candidates() {
        List<LocalPartition> candidates = new ArrayList<>();
        tables.forEach(table -> candidates.addAll(table.usedPartitions()));
        candidates.removeIf(partition ->
                !partition.evicts() || partition.holding().data().owner.pagesInUse() == 0);
        return candidates;
    }

    /** Frees the pages that the policy can spare, and returns whether there were any. The caller is inside the write gate. */
    boolean shrink() {
        int pagesBefore = policy.pages();
        policy.fit(rowsIn(candidates()));
        return policy.pages() < pagesBefore;
    }

    /** Counts rows that were read as used. */
    public void noteReads(RawTable table, RowList rows) {
        if (rows.size() > 0) {
            policy.note(rows, seedOf(table), false);
        }
    }

    /** Starts the next tick if these rows need it. The caller is inside the write gate, and holds no partition. */
    void prepareFor(RawTable table, RowList rows) {
        if (rows.size() > 0 && policy.isTickDue(rows.size())) {
            List<LocalPartition> partitions = candidates();
            long freePages =
                    Math.max(0, Math.min(pool.freePageCount(), table.budget().left()));
            long rowsThatFit = freePages * pool.pageSize() / (rows.bytes(0, rows.size()) / rows.size());
            policy.tick(rowsIn(partitions), Math.min(rows.size(), rowsThatFit + 1), changesToPayFor(partitions));
        }
    }

    void noteWrites(RawTable table, RowList rows, boolean blind) {
        policy.countChanges(policy.note(rows, seedOf(table), blind));
    }

    /** Counts keys whose rows have expired as gone. */
    public void noteExpired(RawTable table, RowList removals) {
        policy.countChanges(policy.note(removals, seedOf(table), true));
    }

    /** Returns what keeps a table's keys apart from the same keys of another. */
    public static int seedOf(RawTable table) {
        return table.name().hashCode();
    }

    /** Returns how many changes pay for listing the candidates, which also passes over empty tables and partitions. */
    private int changesToPayFor(List<LocalPartition> candidates) {
        long slots = 0;
        for (RawTable table : tables) {
            slots += SLOTS_PER_TABLE + table.partitionCount();
        }
        return (int) Math.max(candidates.size() / 4, slots / SLOTS_PER_CHANGE);
    }

    private static long rowsIn(List<LocalPartition> partitions) {
        return partitions.stream().mapToLong(LocalPartition::size).sum();
    }
}
