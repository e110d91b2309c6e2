package dev.shardleaf.core.internal;

import org.jspecify.annotations.Nullable;

/** The operations on one kind of {@link Index}, with their working memory. Reusable, for one thread at a time. */
public interface IndexAccess {
    /** Copies what the link of one lookup points to. */
    interface Fetcher {
        /**
         * Fetches the row, in place of any that an earlier call fetched for this lookup, and returns a list that ends with
         * it, or null if there is none. The link may be stale, and a page may be latched, so this must not run user code.
         */
        @Nullable
        RowList fetch(long link);
    }

    /** Copies what the links of one step of a scan point to. */
    interface StepFetcher {
        /**
         * Fetches for the first links, at least one, and returns for how many. The links may be stale, and a page may be
         * latched, so this must not run user code.
         */
        int fetch(long[] links, int count);

        /** Drops what the last call fetched, because the page changed meanwhile. */
        void discard();
    }

    /** Returns the key's link or {@link Link#NONE}. What the fetcher last got for that link is the key's own row. */
    long find(Index index, byte[] key, int offset, int length, @Nullable Fetcher fetcher);

    /** Returns this access's lanes, for looking up many keys together. */
    IndexProbes probes();

    /**
     * Decides and applies each key of a range, which must be strictly ascending in the index's order and within the key
     * limit.
     *
     * @param probed whether {@link #probes} have just looked up the first rows
     */
    void update(Index index, RowList keys, int from, int to, EntryUpdater updater, boolean probed);

    /**
     * Like {@link #update}, for an updater that only removes or keeps, and a caller who has the index's {@linkplain
     * IndexCompactor#shapeLock shape lock}. It waits for no writer: a key that one is at is neither decided nor settled.
     */
    default void removeWithoutWaiting(Index index, RowList keys, int from, int to, EntryUpdater updater) {
        update(index, keys, from, to, updater, false);
    }

    /**
     * Fetches up to {@code limit} entries from the cursor's next page, possibly none, and moves the cursor past them. A
     * key that stays in the index is visited exactly once, however the index changes between steps.
     */
    void step(Index index, IndexCursor cursor, int limit, StepFetcher fetcher);

    /** For a step's fetcher that wants keys: appends the key of one of its links to {@code out}, as a removal. */
    void copyKey(int position, RowBuffer out);
}
