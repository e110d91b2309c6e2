package dev.shardleaf.core.internal.index;

import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowList;

/**
 * Looks up scattered keys, in any indexes of one kind, so that their cache misses overlap. Each key has a lane. A lane
 * that meets a writer gives up, and its key is left to {@link IndexAccess#find}.
 */
public abstract class IndexProbes {
    /** In much larger groups, the first pages would leave the processor's cache before they are used. */
    public static final int LANES = 64;

    /** The link of a lane that gave up. */
    public static final long UNKNOWN = -1;

    protected final long[] links = new long[LANES];
    protected int firstRow;
    protected int lanes;

    /** Forgets the lanes and their indexes. */
    public abstract void clear();

    /** Gives the next lane the next row's key to look up. */
    public abstract void add(Index index, RowList keys, int row);

    /** Looks up every lane's key. All were added from {@code keys}. */
    public abstract void run(RowList keys);

    public final int lanes() {
        return lanes;
    }

    public final int laneOf(int row) {
        return row - firstRow;
    }

    /** Returns the lane's link, {@link Link#NONE} or {@link #UNKNOWN}. A link counts once {@link #vouchesFor} its row. */
    public final long link(int lane) {
        return links[lane];
    }

    /**
     * Guesses whether a key is absent. A key past the lanes is clustered with them, and is taken to be like the last. One whose lane met
     * a writer is taken to be like the one before.
     */
    public final boolean looksAbsent(int row) {
        int lane = Math.min(laneOf(row), lanes - 1);
        while (lane > 0 && links[lane] == UNKNOWN) {
            lane--;
        }
        return links[lane] == Link.NONE || links[lane] == UNKNOWN;
    }

    /** Returns every lane's {@link #link}, by position. */
    public final long[] links() {
        return links;
    }

    /** Returns whether the last of {@code found}, which was fetched from the lane's link, is the row of its key. */
    public abstract boolean vouchesFor(int lane, RowList keys, RowList found);

    /** Fetches what inserting the absent keys would touch. */
    public void prefetchForInserts() {}

    /** Returns how many lanes a writer should fill next, given how many of its sorted keys are for the next index. */
    public int lanesWanted(boolean startOfBatch, int keysForNextIndex) {
        return LANES;
    }

    /** Returns how many sorted keys, from the first lane's on, a writer should take before it probes again. */
    public abstract int rowsCovered();
}
