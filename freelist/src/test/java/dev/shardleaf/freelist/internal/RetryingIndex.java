package dev.shardleaf.freelist.internal;

import dev.shardleaf.core.internal.index.EntryUpdater;
import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.index.IndexAccess;
import dev.shardleaf.core.internal.index.IndexCompactor;
import dev.shardleaf.core.internal.index.IndexCursor;
import dev.shardleaf.core.internal.index.IndexProbes;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.NavigableMap;
import java.util.function.ObjLongConsumer;

/** Reads a map of links like an index that always meets a writer: each fetch is done twice, and the first is void. */
final class RetryingIndex extends IndexAccess implements Index {
    private static final int KEYS_PER_STEP = 90;

    private final NavigableMap<Integer, Long> links;
    private List<Integer> stepIds = List.of();

    RetryingIndex(NavigableMap<Integer, Long> links) {
        this.links = links;
    }

    @Override
    public long find(Index index, byte[] key, int offset, int length, Fetcher fetcher) {
        long link = links.getOrDefault(ByteBuffer.wrap(key, offset, length).getInt(), Link.NONE);
        if (fetcher != null) {
            fetcher.fetch(links.firstEntry().getValue());
            if (link != Link.NONE) {
                fetcher.fetch(link);
            }
        }
        return link;
    }

    @Override
    public void step(Index index, IndexCursor cursor, int limit, StepFetcher fetcher) {
        Cursor at = (Cursor) cursor;
        stepIds = links.tailMap(at.nextId).keySet().stream()
                .limit(Math.min(limit, KEYS_PER_STEP))
                .toList();
        long[] stepLinks = stepIds.stream().mapToLong(links::get).toArray();
        fetcher.fetch(stepLinks, stepLinks.length);
        fetcher.discard();
        at.nextId = stepIds.get(fetcher.fetch(stepLinks, stepLinks.length) - 1) + 1;
    }

    @Override
    public void copyKey(int position, RowBuffer out) {
        out.remove(TestHeap.key(stepIds.get(position)));
    }

    @Override
    public KeyOrder order() {
        return KeyOrder.BYTES;
    }

    @Override
    public long size() {
        return links.size();
    }

    @Override
    public IndexCursor cursor() {
        return new Cursor();
    }

    @Override
    public IndexAccess newAccess() {
        return this;
    }

    @Override
    public IndexProbes probes() {
        throw new UnsupportedOperationException();
    }

    @Override
    public void update(Index index, RowList keys, int from, int to, EntryUpdater updater, boolean probed) {
        throw new UnsupportedOperationException();
    }

    @Override
    public IndexCompactor newCompactor() {
        throw new UnsupportedOperationException();
    }

    @Override
    public void abandon() {
        throw new UnsupportedOperationException();
    }

    @Override
    public long verify(ObjLongConsumer<byte[]> verifyEntry) {
        throw new UnsupportedOperationException();
    }

    private final class Cursor implements IndexCursor {
        int nextId;

        @Override
        public boolean isEmpty() {
            return links.ceilingKey(nextId) == null;
        }

        @Override
        public void exhaust() {
            throw new UnsupportedOperationException();
        }

        @Override
        public boolean hasPassed(RowList rows, int row) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void backTo(RowList rows, int row) {
            throw new UnsupportedOperationException();
        }
    }
}
