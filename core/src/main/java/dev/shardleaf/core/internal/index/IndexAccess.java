package dev.shardleaf.core.internal.index;

import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import org.jspecify.annotations.Nullable;

/**
 * The operations on one kind of {@link Index}, with their working memory. A store and the public indexes both run their batches through
 * {@link #findAll}, {@link #putAll} and {@link #invokeAll} here. Reusable, for one thread at a time.
 */
public abstract class IndexAccess {
    /** Copies what the link of one lookup points to. */
    public interface Fetcher extends LinkPreview {
        /**
         * Fetches the row, in place of any that an earlier call fetched for this lookup, and returns a list that ends with
         * it, or null if there is none. The link may be stale, and a page may be latched, so this must not run user code.
         */
        @Nullable
        RowList fetch(long link);
    }

    /** Copies what the links of one step of a scan point to. */
    public interface StepFetcher {
        /**
         * Fetches for the first links, at least one, and returns for how many. The links may be stale, and a page may be
         * latched, so this must not run user code.
         */
        int fetch(long[] links, int count);

        /** Drops what the last call fetched, because a page changed meanwhile. */
        void discard();
    }

    private final LinkSetter setter = new LinkSetter();

    /** The probes have looked up the keys before this row. */
    private int foundTo;

    /** Looks up a range of at most {@link IndexProbes#LANES} keys together, so that their cache misses overlap. */
    public final IndexProbes findAll(Indexes indexes, RowList keys, int from, int to) {
        IndexProbes probes = probes();
        probes.clear();
        for (int row = from; row < to; row++) {
            probes.add(indexes.indexOf(row), keys, row);
        }
        probes.run(keys);
        return probes;
    }

    /**
     * Has the updater decide each key of a range, and applies its answers. The keys must belong to one index, ascend strictly in its
     * order, and be within the key limit. They go in groups: one {@link #findAll} brings a group's pages into the cache, and then each
     * page is changed once for all its keys.
     *
     * <p>No one way is fastest for every batch. A single key is written directly. Scattered keys gain from {@code findAll}, which
     * overlaps their cache misses. For keys that share leaves it would only repeat the descents, so its probes cover them all at once.
     *
     * @param batchEnd how far the lookups may run ahead, into other indexes if that is past {@code to}
     * @param continues whether the last call here was for the keys just before these, so that what it looked up ahead still counts
     */
    public final void invokeAll(
            Indexes indexes, RowList keys, int from, int to, int batchEnd, boolean continues, EntryUpdater updater) {
        Index index = indexes.indexOf(from);
        if (!continues) {
            foundTo = from;
        }
        if (from >= foundTo && to == batchEnd && (to - from == 1 || index.size() == 0)) {
            updater.prepare(from, to, null);
            update(index, keys, from, to, updater, false);
            return;
        }
        for (int start = from, end; start < to; start = end) {
            if (start >= foundTo) {
                foundTo = findAhead(indexes, keys, start, batchEnd, !continues && start == from, updater);
            }
            end = Math.min(foundTo, to);
            updater.prepare(start, end, probes());
            update(index, keys, start, end, updater, true);
        }
    }

    /** Like the other {@code invokeAll}, for a batch whose keys all belong to one index. */
    public final void invokeAll(Index index, RowList keys, int from, int to, EntryUpdater updater) {
        if (from < to) {
            invokeAll(index, keys, from, to, to, false, updater);
        }
    }

    /**
     * Gives each key of a range the link at its position in {@code links}, where {@link Link#NONE} removes it. The keys must be as
     * {@link #invokeAll} wants them.
     *
     * @param previous gets the link that each key had, and may be {@code links} itself. If this throws, it is left as it was for the keys that did not change.
     */
    public final void putAll(Index index, RowList sortedKeys, int from, int to, long[] links, long[] previous) {
        setter.links = links;
        setter.previousLinks = previous;
        invokeAll(index, sortedKeys, from, to, setter);
    }

    /** Returns the key's link or {@link Link#NONE}. What the fetcher last got for that link is the key's own row. */
    public abstract long find(Index index, byte[] key, int offset, int length, @Nullable Fetcher fetcher);

    /** Returns this access's lanes, for looking up many keys together. */
    public abstract IndexProbes probes();

    /**
     * Decides and applies each key of a range, which must be strictly ascending in the index's order and within the key
     * limit.
     *
     * @param probed whether {@link #probes} have just looked up the first rows
     */
    public abstract void update(Index index, RowList keys, int from, int to, EntryUpdater updater, boolean probed);

    /**
     * Like {@link #update}, for an updater that only removes or keeps, and a caller who has the index's {@linkplain
     * IndexCompactor#shapeLock shape lock}. It waits for no writer: a key that one is at is neither decided nor settled.
     */
    public void removeWithoutWaiting(Index index, RowList keys, int from, int to, EntryUpdater updater) {
        update(index, keys, from, to, updater, false);
    }

    /**
     * Fetches up to {@code limit} entries from the cursor's next pages, possibly none, and moves the cursor past them. A
     * key that stays in the index is visited exactly once, however the index changes between steps.
     */
    public abstract void step(Index index, IndexCursor cursor, int limit, StepFetcher fetcher);

    /** For a step's fetcher that wants keys: appends the key of one of its links to {@code out}, as a removal. */
    public abstract void copyKey(int position, RowBuffer out);

    /** Looks up the next group of keys, and returns where it ends. */
    private int findAhead(
            Indexes indexes, RowList keys, int from, int batchEnd, boolean isFirst, EntryUpdater updater) {
        int lanes = probes().lanesWanted(isFirst, Math.min(batchEnd, indexes.endOfIndex(from)) - from);
        int end = Math.min(batchEnd, from + lanes);
        IndexProbes found = findAll(indexes, keys, from, end);
        found.prefetchForInserts();
        updater.preview(found.links(), 0, found.lanes());
        return (int) Math.min((long) from + found.rowsCovered(), Math.min(batchEnd, indexes.endOfIndex(end - 1)));
    }

    /** Decides on links that are known beforehand. */
    private static final class LinkSetter implements EntryUpdater {
        long[] links = {};
        long[] previousLinks = {};

        @Override
        public long decide(int row, long current) {
            return links[row];
        }

        @Override
        public void settle(int row, long previous, long decided, boolean applied) {
            if (applied) {
                previousLinks[row] = previous;
            }
        }
    }
}
