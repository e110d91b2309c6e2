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

/** The operations on a {@link KeyRowIndex}: those of its table, with each entry turned into the link that its key row holds. */
final class KeyRowAccess extends IndexAccess {
    private final HashAccess entries = new HashAccess();
    private final KeyRowUpdater entryUpdater = new KeyRowUpdater();
    private final KeyRowFetcher entryFetcher = new KeyRowFetcher();
    private final RowBuffer keyRow = new RowBuffer();
    private final RowBuffer stepKeys = new RowBuffer();
    private @Nullable KeyRowProbes probes;

    @Override
    public long find(Index index, byte[] key, int offset, int length, @Nullable Fetcher fetcher) {
        KeyRowIndex keyed = (KeyRowIndex) index;
        entryFetcher.index = keyed;
        entryFetcher.fetcher = fetcher;
        long entry = entries.find(keyed.table, key, offset, length, entryFetcher);
        entryFetcher.index = null;
        entryFetcher.fetcher = null;
        return entry == Link.NONE ? Link.NONE : entryFetcher.link;
    }

    @Override
    public IndexProbes probes() {
        if (probes == null) {
            probes = new KeyRowProbes();
        }
        return probes;
    }

    @Override
    public void update(Index index, RowList keys, int from, int to, EntryUpdater updater, boolean probed) {
        KeyRowIndex keyed = (KeyRowIndex) index;
        entryUpdater.start(keyed, keys, to, updater);
        try {
            entries.update(keyed.table, keys, from, to, entryUpdater, false);
        } finally {
            entryUpdater.end();
        }
    }

    @Override
    public void step(Index index, IndexCursor cursor, int limit, StepFetcher fetcher) {
        KeyRowIndex keyed = (KeyRowIndex) index;
        entries.step(keyed.table, cursor, limit, new StepFetcher() {
            @Override
            public int fetch(long[] found, int count) {
                long[] links = new long[count];
                stepKeys.clear();
                for (int i = 0; i < count; i++) {
                    links[i] = keyed.append(found[i], stepKeys);
                    if (links[i] == Link.NONE) {
                        return count; // The entry has changed, so the step will be discarded.
                    }
                }
                return fetcher.fetch(links, count);
            }

            @Override
            public void discard() {
                fetcher.discard();
            }
        });
    }

    @Override
    public void copyKey(int position, RowBuffer out) {
        out.addRemoval(stepKeys, position);
    }

    /** The table compares the key that this returns. After a collision it fetches again, so the last link is the key's own. */
    private final class KeyRowFetcher implements Fetcher {
        @Nullable
        KeyRowIndex index;

        @Nullable
        Fetcher fetcher;

        long link;

        @Override
        public @Nullable RowList fetch(long entry) {
            link = Objects.requireNonNull(index).read(entry, keyRow);
            if (link == Link.NONE) {
                return null;
            }
            if (fetcher != null) {
                fetcher.preview(link);
                fetcher.fetch(link);
            }
            return keyRow;
        }
    }
}
