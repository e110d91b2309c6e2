package dev.shardleaf.core.internal.standalone;

import dev.shardleaf.core.internal.index.EntryUpdater;
import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.index.IndexAccess;
import dev.shardleaf.core.internal.index.IndexProbes;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;

/**
 * Where a {@link StandaloneIndex} keeps its user's links. By default they are the entries' own. An index whose entries
 * must point to rows keeps them in those. Each {@code row} is scratch.
 */
public interface LinkKeeping {
    LinkKeeping IN_ENTRIES = new LinkKeeping() {};

    default long find(IndexAccess access, Index index, RowList keys, int key, RowBuffer row) {
        return access.find(index, keys.array(), keys.keyOffset(key), keys.keyLength(key), null);
    }

    /** Puts each lane's link, or {@link IndexProbes#UNKNOWN}, into {@code links} from {@code at} on. */
    default void collect(IndexProbes probes, RowList keys, RowBuffer row, long[] links, int at) {
        System.arraycopy(probes.links(), 0, links, at, probes.lanes());
    }

    /** For a step's fetcher: appends a row with the entry's key to {@code keys}, and returns its link. */
    default long copyEntry(IndexAccess access, int position, long entry, RowBuffer keys) {
        access.copyKey(position, keys);
        return entry;
    }

    /** Turns an updater of the user's links into one of entries. */
    default EntryUpdater forEntries(EntryUpdater updater, RowList keys, RowBuffer row) {
        return updater;
    }
}
