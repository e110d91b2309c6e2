package dev.shardleaf.core.internal;

/**
 * Looks up scattered keys, in any indexes of one kind, so that their cache misses overlap. Each key has a lane. A lane
 * that meets a writer gives up, and its key is left to {@link IndexAccess#find}.
 */
public interface IndexProbes {
    int LANES = 64;

    /** The link of a lane that gave up. */
    long UNKNOWN = -1;

    /** Forgets the lanes and their indexes. */
    void clear();

    /** Gives the next lane the next row's key to look up. */
    void add(Index index, RowList keys, int row);

    /** Looks up every lane's key. All were added from {@code keys}. */
    void run(RowList keys);

    int lanes();

    int laneOf(int row);

    /** Returns the lane's link, {@link Link#NONE} or {@link #UNKNOWN}. A link counts once {@link #vouchesFor} its row. */
    long link(int lane);

    /** Returns every lane's {@link #link}, by position. */
    long[] links();

    /** Returns whether the last of {@code found}, which was fetched from the lane's link, is the row of its key. */
    boolean vouchesFor(int lane, RowList keys, RowList found);

    /** Fetches what inserting the absent keys would touch. */
    default void prefetchForInserts() {}

    /** Returns how many lanes a writer should fill next, given how many of its sorted keys are for the next index. */
    default int lanesWanted(boolean startOfBatch, int keysForNextIndex) {
        return LANES;
    }

    /** Returns how many sorted keys, from the first lane's on, a writer should take before it probes again. */
    int rowsCovered();
}
