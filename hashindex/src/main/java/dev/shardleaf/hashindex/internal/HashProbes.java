package dev.shardleaf.hashindex.internal;

import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.index.IndexProbes;
import dev.shardleaf.core.internal.memory.Prefetcher;
import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowList;
import java.util.Arrays;

/**
 * Looks up scattered keys, in any hash tables: first all their pages, then all their slots, so that the cache misses
 * overlap. It reads no row, so a lane's link is that of the first entry with the key's tag, which is almost always its own.
 */
final class HashProbes extends IndexProbes {
    private static final int ALL_ROWS = 1 << 30;

    private final HashTable[] tables = new HashTable[LANES];
    private final long[] hashes = new long[LANES];
    private final long[] tags = new long[LANES];
    private final long[] pages = new long[LANES];
    private final long[] versions = new long[LANES];
    private final Prefetcher lines = new Prefetcher();
    private final Lookup lookup = new Lookup();

    @Override
    public void clear() {
        Arrays.fill(tables, 0, lanes, null);
        lanes = 0;
    }

    @Override
    public void add(Index index, RowList keys, int row) {
        add((HashTable) index, row, index.order().hashOf(keys, row));
    }

    void add(HashTable table, int row, long hash) {
        firstRow = row - lanes;
        tables[lanes] = table;
        hashes[lanes] = hash;
        tags[lanes] = Tag.of(hashes[lanes]);
        lanes++;
    }

    @Override
    public void run(RowList keys) {
        for (int lane = 0; lane < lanes; lane++) {
            HashTable table = tables[lane];
            int pageId = table.directory.pageIdOf(Tag.rank(tags[lane]));
            links[lane] = pageId == BucketDirectory.EMPTY ? Link.NONE : UNKNOWN;
            pages[lane] = table.pool.exists(pageId) ? table.pool.address(pageId) : 0;
            if (pages[lane] != 0) {
                table.slots.prefetch(pages[lane], tags[lane], lines);
            }
        }
        lines.fetch();
        for (int lane = 0; lane < lanes; lane++) {
            if (pages[lane] != 0) {
                tables[lane].slots.prefetchOverflow(pages[lane], tags[lane], lines);
            }
        }
        lines.fetch();
        for (int lane = 0; lane < lanes; lane++) {
            if (pages[lane] != 0 && lookup.openAt(tables[lane], tags[lane], pages[lane])) {
                links[lane] = lookup.next(tables[lane]);
                versions[lane] = lookup.version();
            }
        }
    }

    @Override
    public boolean vouchesFor(int lane, RowList keys, RowList found) {
        return Latch.validate(pages[lane], versions[lane])
                && keys.compareKeys(firstRow + lane, found, found.size() - 1) == 0;
    }

    /** A table that has many of the lanes may have many more keys to come, and should get them all in one merge. */
    @Override
    @SuppressWarnings("ReferenceEquality")
    public int rowsCovered() {
        boolean inBulk = lanes >= HashWriter.BULK_KEYS && tables[lanes - HashWriter.BULK_KEYS] == tables[lanes - 1];
        return inBulk ? ALL_ROWS : lanes;
    }

    /** Returns the hash of a key of the batch that was looked up, which it computes only if the key has no lane. */
    long hashOf(HashTable table, RowList keys, int row) {
        int lane = row - firstRow;
        long hash = lane >= 0 && lane < lanes ? hashes[lane] : table.order.hashOf(keys, row);
        assert hash == table.order.hashOf(keys, row) : "looked up other keys";
        return hash;
    }

    /** Returns whether a key of the batch has a lane that has found an entry, and so has brought it into the cache. */
    boolean hasFound(int row) {
        return laneOf(row) >= 0 && laneOf(row) < lanes && links[laneOf(row)] > 0;
    }

    long hash(int lane) {
        return hashes[lane];
    }
}
