package dev.shardleaf.internal.policy;

import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.internal.memory.Prefetcher;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.KeyHasher;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.row.Secrets;
import dev.shardleaf.core.internal.sync.Gate;
import dev.shardleaf.core.internal.sync.ScratchPool;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Ranks the rows of some evicting tables by the hits that rows like them have been getting. Thread-safe.
 *
 * <p>There is no queue to keep in order. A use stamps the key's {@link Cell}, which outlives its row for a while. Time is
 * counted in <i>ticks</i>, of which about 32 pass while as many rows come and go as the store holds. At each, a census of some
 * cells renews the {@link HitRates} and the {@link Standings}. So the policy is LRU where the latest rows get the hits, is LFU
 * where the most used do, lets a scan pass through, and keeps part of a loop that does not fit.
 *
 * <p>A key is known by its hash under a secret, so that none can be chosen to take another's cell or to share its standing. A
 * <i>seed</i> keeps it apart from the same key of another table. Callers of
 * {@link #tick} and {@link #fit} are inside the store's write gate.
 */
public final class Policy {
    /** Arrivals and departures both count, so a turnover is twice this many ticks. */
    private static final int TICKS_PER_FILL = 16;

    private static final int LEAST_CHANGES_PER_TICK = 8;
    private static final int SAMPLED_BUCKETS = 2048;

    /** A table has from two to four cells for each row, and may come to have eight before it shrinks. */
    private static final int ROWS_PER_BUCKET = CellTable.WAYS / 2;

    private static final int MAX_BUCKET_BITS = 30;

    /** Cells are fetched together for this many keys. */
    private static final int KEYS_PER_STEP = 64;

    private static final class Step {
        final long[] hashes = new long[KEYS_PER_STEP];
        final Prefetcher cells = new Prefetcher();
    }

    private static final ScratchPool<Step> STEPS = new ScratchPool<>(Step::new);

    /** An odd number that carries a seed into all 64 bits. */
    private static final long SEED_SPREAD = 0x9E3779B97F4A7C15L;

    private final PagePool pool;
    private final KeyHasher secret = Secrets.fresh();

    /** Keeps the cells in place. Whoever is inside waits for nothing. */
    private final Gate gate = new Gate("The store is closed. Open a new one.");

    private final AtomicLong changesUntilTick = new AtomicLong();

    /** Writers only ever try it, because its holder may be waiting for a partition. */
    private final ReentrantLock upkeep = new ReentrantLock();

    private final HitRates hitRates = new HitRates();
    private boolean isRetired;
    private volatile @Nullable CellTable cells;
    private volatile Standings standings = Standings.NONE;

    public Policy(PagePool pool) {
        this.pool = pool;
    }

    /** Waits until no one is at the cells, whose pages may then go with the store's. */
    public void close() {
        gate.close();
    }

    /**
     * Notes that rows were read or written, and returns about how many came or went.
     *
     * @param removes whether a removal says that its row is gone, and is not just a key
     */
    public int note(RowList rows, int seed, boolean removes) {
        if (!gate.tryEnter()) {
            return 0;
        }
        try {
            if (rows.size() == 1) {
                return note(hashOf(rows, 0, seed), removes && rows.isRemoval(0));
            }
            Step step = STEPS.borrow();
            int changes = 0;
            for (int row = 0; row < rows.size(); row++) {
                changes += note(hashAhead(rows, row, seed, step), removes && rows.isRemoval(row));
            }
            STEPS.giveBack(step);
            return changes;
        } finally {
            gate.leave();
        }
    }

    /** Starts to load a key's cell, for a caller who is inside one of the pool's gates and about to wait for other memory. */
    public void touch(RowList rows, int row, int seed) {
        CellTable table = cells;
        if (table != null) {
            Prefetcher.touch(table.address(table.bucketOf(hashOf(rows, row, seed))), 0);
        }
    }

    /**
     * Adds the keys that stand below {@code share} to the victims, up to so many in all, and notes them as gone. Returns how many
     * keys it has looked at.
     */
    public int chooseVictims(RowList keys, int seed, float share, RowBuffer victims, int mostVictims) {
        Step step = STEPS.borrow();
        gate.enter(); // It closes only once all writers have left.
        try {
            int row = 0;
            for (; row < keys.size() && victims.size() < mostVictims; row++) {
                long hash = hashAhead(keys, row, seed, step);
                if (standing(hash) < share) {
                    note(hash, true);
                    victims.add(keys, row);
                }
            }
            return row;
        } finally {
            gate.leave();
            STEPS.giveBack(step);
        }
    }

    /** Counts rows that came or went. */
    public void countChanges(int rows) {
        if (rows > 0) {
            changesUntilTick.addAndGet(-rows);
        }
    }

    /** Returns whether {@link #tick} should be called before this many rows are written. */
    public boolean isTickDue(int comingRows) {
        CellTable table = cells;
        return changesUntilTick.get() <= 0 || (table != null && comingRows > table.buckets());
    }

    /**
     * Starts the next tick, unless another thread is doing so. This may allocate pages, and so evict.
     *
     * @param rows how many rows there are
     * @param comingRows how many more there are about to be
     * @param leastChanges how many changes the tick must last, to pay for counting the rows
     */
    public void tick(long rows, long comingRows, int leastChanges) {
        whileAlone(() -> {
            changesUntilTick.set(Math.max(rows / TICKS_PER_FILL, Math.max(leastChanges, LEAST_CHANGES_PER_TICK)));
            resizeFor(rows + comingRows, true);
            CellTable table = cells;
            if (table != null) {
                takeCensus(table, rows);
            }
        });
    }

    /** Gives back the pages that this many rows do not need, and moves those that are being drained. It evicts nothing. */
    public void fit(long rows) {
        whileAlone(() -> {
            if (cells != null) {
                resizeFor(rows, false);
            }
        });
    }

    /** Frees the cells for good. The caller holds no partition, since a tick that is under way may be waiting for one. */
    public void retire() {
        upkeep.lock();
        try {
            isRetired = true;
            replace(null);
        } finally {
            upkeep.unlock();
        }
    }

    public int pages() {
        CellTable table = cells;
        return table == null ? 0 : table.pages();
    }

    /** Returns the number of pages. No writer may be at work. */
    public int verify() {
        CellTable table = cells;
        return table == null ? 0 : table.verify();
    }

    private long hashOf(RowList rows, int row, int seed) {
        return secret.ofKey(rows, row) ^ (seed * SEED_SPREAD);
    }

    /** Returns the hash of each row in turn. At the start of a step it hashes all its keys, and then loads their cells. */
    private long hashAhead(RowList rows, int row, int seed, Step step) {
        long[] hashes = step.hashes;
        if (row % KEYS_PER_STEP == 0) {
            CellTable table = cells;
            for (int i = 0; i < Math.min(KEYS_PER_STEP, rows.size() - row); i++) {
                hashes[i] = hashOf(rows, row + i, seed);
                if (table != null) {
                    step.cells.add(table.address(table.bucketOf(hashes[i])), 0);
                }
            }
            step.cells.fetch();
        }
        return hashes[row % KEYS_PER_STEP];
    }

    /** Notes that a key's row was used or is gone, and returns 1 if it thereby came or went. A use writes at most twice in a tick. */
    private int note(long hash, boolean gone) {
        CellTable table = cells;
        if (table == null) {
            return gone ? 0 : 1;
        }
        long bucket = table.address(table.bucketOf(hash));
        int way = CellTable.find(bucket, table.restOf(hash));
        if (way < 0) {
            if (!gone) {
                CellTable.set(
                        bucket,
                        CellTable.cheapestWay(bucket, standings),
                        Cell.used(table.restOf(hash), 0, standings.tick));
            }
            return gone ? 0 : 1;
        }
        int cell = CellTable.get(bucket, way);
        int renewed = gone ? Cell.ghost(cell) : reuse(table, hash, cell);
        if (renewed != cell) {
            CellTable.set(bucket, way, renewed);
        }
        return Cell.isResident(cell) == gone ? 1 : 0;
    }

    /** Counts a hit on a key's cell, and returns what the cell becomes. */
    private int reuse(CellTable table, long hash, int cell) {
        int tick = standings.tick;
        boolean isLater = Cell.age(cell, tick) > 0;
        if (isLater && table.bucketOf(hash) < SAMPLED_BUCKETS) {
            hitRates.countHit(Cohorts.ofCell(cell, tick));
        }
        int reuses = isLater ? oneMore(Cell.reuses(cell), (int) (hash >>> 48) + tick) : Math.max(Cell.reuses(cell), 1);
        return Cell.used(table.restOf(hash), reuses, tick);
    }

    /** Returns about what share of all rows should go before this one. That is none, if it was never used here. */
    private float standing(long hash) {
        CellTable table = cells;
        if (table == null) {
            return 0;
        }
        long bucket = table.address(table.bucketOf(hash));
        int way = CellTable.find(bucket, table.restOf(hash));
        return way < 0 ? 0 : standings.of(CellTable.get(bucket, way), hash);
    }

    /** From the fourth on, each reuse that is counted takes twice as many on average, so that three bits tell up to 33 apart. */
    private static int oneMore(int reuses, int lot) {
        boolean counts = reuses < Cell.MAX_REUSES && Integer.numberOfTrailingZeros(lot) >= reuses - 2;
        return counts ? reuses + 1 : reuses;
    }

    private void whileAlone(Runnable work) {
        if (!upkeep.isHeldByCurrentThread() && upkeep.tryLock()) {
            try {
                if (!isRetired) {
                    work.run();
                }
            } finally {
                upkeep.unlock();
            }
        }
    }

    private void resizeFor(long rows, boolean makesRoom) {
        CellTable old = cells;
        if (rows == 0) {
            replace(null);
            changesUntilTick.set(0);
            return;
        }
        int bits = bucketBitsFor(rows);
        if (old == null || bits > old.bucketBits || bits < old.bucketBits - 1 || old.isDraining()) {
            try {
                CellTable table = new CellTable(pool, bits, makesRoom);
                if (old != null) {
                    table.addAll(old, standings);
                }
                replace(table);
            } catch (OutOfPagesException e) {
                // The old table, or none, ranks rows less well, and the next tick tries again.
            }
        }
    }

    private int bucketBitsFor(long rows) {
        int onePage = Integer.SIZE - 1 - Integer.numberOfLeadingZeros(CellTable.bucketsPerPage(pool));
        int needed = Long.SIZE - Long.numberOfLeadingZeros((rows - 1) / ROWS_PER_BUCKET);
        return Math.min(Math.max(onePage, needed), MAX_BUCKET_BITS);
    }

    private void replace(@Nullable CellTable table) {
        CellTable old = cells;
        cells = table;
        if (old != null) {
            gate.shut(); // Whoever enters after this finds the new table.
            gate.reopen();
            old.release();
        }
    }

    private void takeCensus(CellTable table, long rows) {
        int tick = standings.tick + 1;
        int sampled = Math.min(table.buckets(), SAMPLED_BUCKETS);
        int[] keys = new int[Cohorts.COUNT];
        int[] residents = new int[Standings.STEPS];
        for (int number = 0; number < sampled; number++) {
            long bucket = table.address(number);
            for (int way = 0; way < CellTable.WAYS; way++) {
                int cell = CellTable.get(bucket, way);
                keys[Cohorts.ofCell(cell, tick)] += cell == Cell.EMPTY ? 0 : 1;
                residents[Standings.stepOf(cell, tick)] += Cell.isResident(cell) ? 1 : 0;
            }
        }
        double sampledRows = Math.max(1, (double) rows * sampled / table.buckets());
        hitRates.observe(keys);
        standings = new Standings(tick, hitRates.worths(sampledRows / (2 * TICKS_PER_FILL)), residents, sampledRows);
    }
}
