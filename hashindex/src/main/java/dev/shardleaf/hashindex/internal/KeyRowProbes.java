package dev.shardleaf.hashindex.internal;

import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.index.IndexProbes;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.freelist.internal.RowPrefetcher;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Looks up scattered keys in one {@link KeyRowIndex}: first all their entries, and then all their key rows. */
final class KeyRowProbes extends IndexProbes {
    private final HashProbes entries = new HashProbes();
    private final RowPrefetcher prefetcher = new RowPrefetcher();
    private final RowBuffer keyRow = new RowBuffer();
    private @Nullable KeyRowIndex keyed;

    @Override
    public void clear() {
        entries.clear();
        keyed = null;
        lanes = 0;
    }

    @Override
    public void add(Index index, RowList keys, int row) {
        keyed = (KeyRowIndex) index;
        firstRow = row - lanes++;
        entries.add(keyed.table, keys, row);
    }

    @Override
    public void run(RowList keys) {
        KeyRowIndex index = Objects.requireNonNull(keyed);
        entries.run(keys);
        prefetcher.fetch(index.table.pool, entries.links(), 0, lanes);
        for (int lane = 0; lane < lanes; lane++) {
            long entry = entries.link(lane);
            long link = index.read(entry, keyRow);
            boolean settled = link == Link.NONE ? entry == Link.NONE : entries.vouchesFor(lane, keys, keyRow);
            links[lane] = settled ? link : UNKNOWN;
        }
    }

    @Override
    public boolean vouchesFor(int lane, RowList keys, RowList found) {
        return entries.vouchesFor(lane, keys, found);
    }

    @Override
    public int rowsCovered() {
        return entries.rowsCovered();
    }
}
