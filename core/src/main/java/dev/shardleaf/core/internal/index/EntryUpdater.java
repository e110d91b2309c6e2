package dev.shardleaf.core.internal.index;

import org.jspecify.annotations.Nullable;

/** What a write does to each of its keys. Rows are decided in order, and each that was decided is settled once. */
public interface EntryUpdater extends LinkPreview {
    /** Shows the current links of up to 64 keys that are about to be decided, so that their rows can be fetched together. */
    default void preview(long[] links, int from, int to) {}

    /**
     * Says that a range of keys is about to be decided. No index page is held, so this is the place to create their rows together.
     *
     * @param found has just looked the keys up, or is null if there is only one or the index is empty
     */
    default void prepare(int from, int to, @Nullable IndexProbes found) {}

    /** Says that a single key is being looked up, so that whatever its new row would touch can be fetched meanwhile. */
    default void previewInsert() {}

    /**
     * Returns the link that the key is to have, given the one it has; {@code Link.NONE} is an absent key. No other
     * writer can change the key meanwhile. If this throws, the rows before it are still applied.
     */
    long decide(int row, long current);

    /**
     * Decides on a range of absent keys at once, if it has a link for each and need not see them singly, and returns whether it did. The
     * links go to {@code links}, from its start. Those that are applied are then settled by {@link #settleInserts}.
     */
    default boolean decideInserts(int from, int to, long[] links) {
        return false;
    }

    /** Like {@link #settle}, for keys that have got their links from {@link #decideInserts}. */
    default void settleInserts(int from, int to) {}

    /** Says that the index had to grow and found no page, while no other writer can yet change the keys that are left undone. */
    default void outOfPages() {}

    /** Returns whether the run should end here, so that what it holds is settled before more keys are decided. */
    default boolean needsSettling() {
        return false;
    }

    /**
     * Tells what became of a decision, once readers can see it. It is not applied if the index had to grow and no
     * page was free. This must not throw.
     */
    default void settle(int row, long previous, long decided, boolean applied) {}
}
