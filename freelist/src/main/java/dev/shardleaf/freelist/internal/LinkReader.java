package dev.shardleaf.freelist.internal;

import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.index.IndexProbes;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;

/**
 * Reads rows for the public free list. Its links come from a user or from a user's index, so they may point anywhere: each is checked
 * before it is prefetched, and a row that is found by key must have that key. Reusable, for one thread at a time, inside a gate.
 */
public final class LinkReader {
    private static final byte[] NO_KEY = {};

    private final IndexReader indexes = new IndexReader();
    private final RowPrefetcher prefetcher = new RowPrefetcher();
    private final long[] inBounds = new long[RowPrefetcher.MAX_LINKS];

    /** Appends the row of each link, or a removal of the empty key if it has none. Returns how many had one. */
    public int readAll(RowReader rows, long[] links, int count, RowBuffer out) {
        int found = 0;
        for (int from = 0; from < count; from += RowPrefetcher.MAX_LINKS) {
            int to = Math.min(count, from + RowPrefetcher.MAX_LINKS);
            prefetch(rows, links, from, to);
            for (int i = from; i < to; i++) {
                if (rows.read(links[i], out)) {
                    found++;
                } else {
                    out.remove(NO_KEY);
                }
            }
        }
        return found;
    }

    /** Appends a key's row, or returns false if it has none. */
    public boolean find(Index index, RowReader rows, RowList keys, int key, RowBuffer out) {
        int position = out.size();
        boolean found = indexes.find(index, rows, keys, key, out) && hasKey(out, position, keys, key);
        if (!found) {
            out.truncate(position);
        }
        return found;
    }

    /** Appends the row of each key that the probes have looked up, or a removal of the key if it has none. Returns how many had one. */
    public int findAll(Index index, RowReader rows, IndexProbes probes, RowList keys, int from, RowBuffer out) {
        prefetch(rows, probes.links(), 0, probes.lanes());
        int found = 0;
        for (int lane = 0; lane < probes.lanes(); lane++) {
            int key = from + lane;
            if (probes.link(lane) != Link.NONE
                    && (readLane(rows, probes, keys, key, out) || find(index, rows, keys, key, out))) {
                found++;
            } else {
                out.addRemoval(keys, key);
            }
        }
        return found;
    }

    /** Returns false, with nothing appended, if the lookup met a writer or its link is wrong. */
    private static boolean readLane(RowReader rows, IndexProbes probes, RowList keys, int key, RowBuffer out) {
        int lane = probes.laneOf(key);
        int position = out.size();
        if (rows.read(probes.link(lane), out)
                && probes.vouchesFor(lane, keys, out)
                && hasKey(out, position, keys, key)) {
            return true;
        }
        out.truncate(position);
        return false;
    }

    private static boolean hasKey(RowList out, int position, RowList keys, int key) {
        return position < out.size() && out.compareKeys(position, keys, key) == 0;
    }

    private void prefetch(RowReader rows, long[] links, int from, int to) {
        for (int i = from; i < to; i++) {
            long link = links[i];
            inBounds[i - from] = rows.isInBounds(link) ? link : Link.NONE;
        }
        prefetcher.fetch(rows.pool(), inBounds, 0, to - from);
    }
}
