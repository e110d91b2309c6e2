package dev.shardleaf.btree.internal;

import dev.shardleaf.core.internal.index.EntryUpdater;
import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.index.IndexAccess;
import dev.shardleaf.core.internal.index.IndexCursor;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import org.jspecify.annotations.Nullable;

/** The operations on trees. The classes that do them are created on first use, since most callers need only one or two. */
final class TreeAccess extends IndexAccess {
    private final TreeReader reader = new TreeReader();
    private @Nullable TreeWriter writer;
    private @Nullable TreeProbes probes;
    private @Nullable TreeScanner scanner;

    @Override
    public long find(Index index, byte[] key, int offset, int length, @Nullable Fetcher fetcher) {
        return reader.find((Tree) index, key, offset, length, fetcher);
    }

    @Override
    public TreeProbes probes() {
        if (probes == null) {
            probes = new TreeProbes();
        }
        return probes;
    }

    @Override
    public void update(Index index, RowList keys, int from, int to, EntryUpdater updater, boolean probed) {
        writer().update((Tree) index, keys, from, to, updater, probed ? probes : null);
    }

    @Override
    public void removeWithoutWaiting(Index index, RowList keys, int from, int to, EntryUpdater updater) {
        for (int start = from; start < to; start += TreeProbes.LANES) {
            int end = Math.min(to, start + TreeProbes.LANES);
            findAll(index, keys, start, end);
            probes().prefetchShifted(true);
            writer().updateIdleLeaves((Tree) index, keys, start, end, updater, probes());
        }
        probes().clear();
    }

    @Override
    public void step(Index index, IndexCursor cursor, int limit, StepFetcher fetcher) {
        scanner().step((Tree) index, (KeyRange) cursor, limit, fetcher);
    }

    @Override
    public void copyKey(int position, RowBuffer out) {
        scanner().copyKey(position, out);
    }

    private TreeWriter writer() {
        if (writer == null) {
            writer = new TreeWriter();
        }
        return writer;
    }

    private TreeScanner scanner() {
        if (scanner == null) {
            scanner = new TreeScanner();
        }
        return scanner;
    }
}
