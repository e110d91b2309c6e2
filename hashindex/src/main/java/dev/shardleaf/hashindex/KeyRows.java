package dev.shardleaf.hashindex;

import dev.shardleaf.core.internal.index.EntryUpdater;
import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.index.IndexAccess;
import dev.shardleaf.core.internal.index.IndexProbes;
import dev.shardleaf.core.internal.row.Bytes;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.standalone.LinkKeeping;
import dev.shardleaf.core.internal.sync.ScratchPool;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.freelist.internal.RowPrefetcher;
import dev.shardleaf.freelist.internal.RowReader;

/** The rows that a {@link HashIndex}'s entries point to: each holds a key, and its user's link as the value. */
final class KeyRows implements LinkKeeping {
    private static final ScratchPool<RowPrefetcher> PREFETCHERS = new ScratchPool<>(RowPrefetcher::new);

    private final RowHeap heap;
    private final RowReader reader;

    KeyRows(RowHeap heap) {
        this.heap = heap;
        this.reader = heap.reader();
    }

    @Override
    public long find(IndexAccess access, Index index, RowList keys, int key, RowBuffer row) {
        long entry = access.find(
                index, keys.array(), keys.keyOffset(key), keys.keyLength(key), found -> read(found, row) ? row : null);
        return entry == Link.NONE ? Link.NONE : linkOfLast(row);
    }

    @Override
    public void collect(IndexProbes probes, RowList keys, RowBuffer row, long[] links, int at) {
        RowPrefetcher prefetcher = PREFETCHERS.borrow();
        prefetcher.fetch(reader.pool(), probes.links(), 0, probes.lanes());
        PREFETCHERS.giveBack(prefetcher);
        for (int lane = 0; lane < probes.lanes(); lane++) {
            long entry = probes.link(lane);
            boolean found = read(entry, row) && probes.vouchesFor(lane, keys, row);
            links[at + lane] = found ? linkOfLast(row) : entry == Link.NONE ? Link.NONE : IndexProbes.UNKNOWN;
        }
    }

    @Override
    public long copyEntry(IndexAccess access, int position, long entry, RowBuffer keys) {
        return reader.read(entry, keys) ? linkOfLast(keys) : Link.NONE;
    }

    @Override
    public EntryUpdater forEntries(EntryUpdater updater, RowList keys, RowBuffer row) {
        return new EntryUpdater() {
            @Override
            public long decide(int key, long entry) {
                long current = read(entry, row) ? linkOfLast(row) : Link.NONE;
                long link = updater.decide(key, current);
                if (link == current || link == Link.NONE) {
                    return link == current ? entry : Link.NONE;
                }
                encode(keys, key, link, row);
                return entry != Link.NONE && heap.update(entry, row, 0) ? entry : heap.insertDataRow(row, 0);
            }

            @Override
            public void settle(int key, long previous, long decided, boolean applied) {
                long unreachable = applied ? previous : decided;
                if (previous != decided && unreachable != Link.NONE) {
                    heap.remove(unreachable);
                }
                updater.settle(key, previous, decided, applied);
            }
        };
    }

    private boolean read(long entry, RowBuffer row) {
        row.clear();
        return reader.read(entry, row);
    }

    private static long linkOfLast(RowList rows) {
        return Bytes.getLongBigEndian(rows.array(), rows.valueOffset(rows.size() - 1));
    }

    private static void encode(RowList keys, int key, long link, RowBuffer row) {
        int keyLength = keys.keyLength(key);
        row.clear();
        int at = row.reserveContent(keyLength + Long.BYTES);
        System.arraycopy(keys.array(), keys.keyOffset(key), row.array(), at, keyLength);
        Bytes.putLongBigEndian(row.array(), at + keyLength, link);
        row.commitContent(keyLength, Long.BYTES, false);
    }
}
