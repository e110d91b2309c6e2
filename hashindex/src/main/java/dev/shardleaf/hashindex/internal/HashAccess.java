package dev.shardleaf.hashindex.internal;

import dev.shardleaf.core.internal.index.EntryUpdater;
import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.index.IndexAccess;
import dev.shardleaf.core.internal.index.IndexCursor;
import dev.shardleaf.core.internal.index.IndexProbes;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The operations on hash tables. The classes that do them are created on first use, since most callers need only one or two. */
final class HashAccess extends IndexAccess {
    private final Lookup lookup = new Lookup();
    private @Nullable HashWriter writer;
    private @Nullable HashProbes probes;
    private @Nullable HashScanner scanner;

    @Override
    public long find(Index index, byte[] key, int offset, int length, @Nullable Fetcher fetcher) {
        HashTable table = (HashTable) index;
        long tag = Tag.of(table.order.hashOf(key, offset, length));
        for (int attempt = 0; lookup.open(table, tag, attempt); attempt++) {
            try {
                long link = fetcher == null
                        ? lookup.nextWithKey(table, key, offset, length)
                        : fetchRowOfKey(table, key, offset, length, fetcher);
                // A row is freed only after its entry has changed, so an unchanged page vouches for the row too.
                if (link != Lookup.STALE && lookup.validate()) {
                    return link;
                }
            } finally {
                lookup.close();
            }
        }
        return Link.NONE;
    }

    @Override
    public IndexProbes probes() {
        if (probes == null) {
            probes = new HashProbes();
        }
        return probes;
    }

    @Override
    public void update(Index index, RowList keys, int from, int to, EntryUpdater updater, boolean probed) {
        if (writer == null) {
            writer = new HashWriter();
        }
        writer.update((HashTable) index, keys, from, to, updater, probed ? probes : null);
    }

    @Override
    public void step(Index index, IndexCursor cursor, int limit, StepFetcher fetcher) {
        if (scanner == null) {
            scanner = new HashScanner();
        }
        scanner.step((HashTable) index, (RankCursor) cursor, limit, fetcher);
    }

    @Override
    public void copyKey(int position, RowBuffer out) {
        Objects.requireNonNull(scanner).copyKey(position, out);
    }

    private long fetchRowOfKey(HashTable table, byte[] key, int offset, int length, Fetcher fetcher) {
        long link = lookup.next(table);
        for (; link > 0; link = lookup.next(table)) {
            fetcher.preview(link);
            RowList fetched = fetcher.fetch(link);
            if (fetched != null && fetched.compareKey(fetched.size() - 1, key, offset, length) == 0) {
                break;
            }
        }
        return link;
    }
}
