package dev.shardleaf.internal.partition;

import dev.shardleaf.core.internal.page.PagePool;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A store's evicting tables, in their {@link Ranking}s. Thread-safe. */
public final class Eviction {
    /** Of the tables that have no bound. */
    public final Ranking shared;

    private final PagePool pool;
    private final List<Ranking> rankings = new CopyOnWriteArrayList<>();
    private volatile boolean started;

    public Eviction(PagePool pool) {
        this.pool = pool;
        this.shared = new Ranking(pool);
        rankings.add(shared);
    }

    /** Lets rows be evicted from now on. Until then none is, so a recovery and a read-only store lose no row. */
    public void start() {
        started = true;
    }

    public boolean hasStarted() {
        return started;
    }

    public boolean isActive() {
        return started && (!shared.tables.isEmpty() || hasBoundedTables());
    }

    public boolean hasBoundedTables() {
        return rankings.size() > 1;
    }

    /** Returns the partitions that have rows to evict, or are about to. */
    public List<LocalPartition> candidates() {
        return rankings.stream()
                .flatMap(ranking -> ranking.candidates().stream())
                .toList();
    }

    /** Like {@link #shrinkPolicies}, for a caller who is outside the gates. */
    public void fitPolicies() {
        if (rankings.stream().anyMatch(ranking -> ranking.policy.pages() > 0)) {
            pool.write(this::shrinkPolicies);
        }
    }

    /** Frees the pages that the policies can spare, and returns whether there were any. The caller is inside the write gate. */
    public boolean shrinkPolicies() {
        boolean shrunk = false;
        for (Ranking ranking : rankings) {
            shrunk |= ranking.shrink();
        }
        return shrunk;
    }

    /** Returns the number of pages. No writer may be at work. */
    public long verify() {
        return rankings.stream().mapToLong(ranking -> ranking.policy.verify()).sum();
    }

    /** Waits until no one is at the policies' pages. */
    public void close() {
        rankings.forEach(ranking -> ranking.policy.close());
    }

    Ranking join(RawTable table, boolean alone) {
        Ranking ranking = alone ? new Ranking(pool) : shared;
        ranking.tables.add(table);
        if (alone) {
            rankings.add(ranking);
        }
        return ranking;
    }

    /** The caller is inside the write gate, or has shut it. */
    void leave(RawTable table, Ranking ranking) {
        ranking.tables.remove(table);
        if (ranking == shared) {
            ranking.shrink();
        } else {
            ranking.policy.retire();
            rankings.remove(ranking);
        }
    }
}
