package dev.shardleaf.freelist.internal;

import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.index.IndexAccess;
import dev.shardleaf.core.internal.index.IndexCursor;
import dev.shardleaf.core.internal.index.IndexScratch;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import java.util.Objects;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Copies rows and keys out of any index and its heap. Reusable, for one thread at a time, which is inside a gate. */
public final class IndexReader {
    /** What a scan appends for each entry. A key by itself is appended as a removal. */
    public enum Wanted {
        ROWS,
        /** Of a row that takes more than a page, only the key. */
        SMALL_ROWS,
        KEYS
    }

    /** A step lists this many more links than are likely to fit, which costs less than another step. */
    private static final int MIN_STEP_ROWS = 128;

    private static final RowBuffer NO_ROWS = new RowBuffer();

    private final IndexScratch indexes = new IndexScratch();
    private final Copier copier = new Copier();

    /** Appends a key's row to {@code out}, or returns false if it has none. */
    public boolean find(Index index, RowReader rows, RowList keys, int key, RowBuffer out) {
        copier.start(rows, out);
        boolean found = find(index, keys, key, copier);
        if (!found) {
            copier.discard();
        }
        copier.start(null, NO_ROWS);
        return found;
    }

    public boolean contains(Index index, RowList keys, int key) {
        return find(index, keys, key, null);
    }

    /**
     * Appends the entries at a cursor until it ends, or {@code out} holds so many rows or bytes. The last may pass the bytes.
     *
     * @param rows may be null if only keys are wanted
     */
    public void scan(
            Index index,
            @Nullable RowReader rows,
            IndexCursor cursor,
            Wanted wanted,
            RowBuffer out,
            long maxRows,
            int maxBytes) {
        IndexAccess access = indexes.of(index);
        copier.access = access;
        copier.wanted = wanted;
        copier.maxBytes = maxBytes;
        while (!cursor.isEmpty() && out.size() < maxRows && out.bytes() < maxBytes) {
            copier.start(rows, out);
            int likelyRows = rows == null ? 0 : (maxBytes - out.bytes()) / rows.usualRecordBytes();
            access.step(index, cursor, (int) Math.min(maxRows - out.size(), MIN_STEP_ROWS + (long) likelyRows), copier);
        }
        copier.start(null, NO_ROWS);
    }

    /**
     * Looks up the keys of a buffer again, from one row on. Each gets the row that it has now, or is left out. A key
     * that stands for a large row stays a key.
     */
    public void reread(Index index, RowReader rows, RowBuffer buffer, int from) {
        RowBuffer keys = new RowBuffer();
        for (int row = from; row < buffer.size(); row++) {
            keys.add(buffer, row);
        }
        buffer.truncate(from);
        for (int key = 0; key < keys.size(); key++) {
            if (!keys.isRemoval(key)) {
                find(index, rows, keys, key, buffer);
            } else if (contains(index, keys, key)) {
                buffer.add(keys, key);
            }
        }
    }

    private boolean find(Index index, RowList keys, int key, @Nullable Copier fetcher) {
        return indexes.of(index).find(index, keys.array(), keys.keyOffset(key), keys.keyLength(key), fetcher)
                != Link.NONE;
    }

    private static final class Copier implements IndexAccess.Fetcher, IndexAccess.StepFetcher, IntConsumer {
        private @Nullable RowGatherer gatherer;

        @Nullable
        RowReader source;

        @Nullable
        IndexAccess access;

        RowBuffer out = NO_ROWS;
        Wanted wanted = Wanted.ROWS;
        int maxBytes;
        int rowsBefore;

        void start(@Nullable RowReader rows, RowBuffer target) {
            source = rows;
            out = target;
            rowsBefore = target.size();
        }

        @Override
        public void preview(long link) {
            if (Objects.requireNonNull(source).mayExist(link)) { // A public index holds any number as a link.
                source.touch(link);
            }
        }

        @Override
        public @Nullable RowList fetch(long link) {
            discard();
            return Objects.requireNonNull(source).read(link, out) ? out : null;
        }

        /** It takes at least one link, because a step begins under the budget and a failed one is discarded. */
        @Override
        public int fetch(long[] links, int count) {
            if (wanted == Wanted.KEYS) {
                return copyKeys(count);
            }
            gatherer = gatherer == null ? new RowGatherer() : gatherer;
            IntConsumer largeRows = wanted == Wanted.SMALL_ROWS ? this : null;
            return gatherer.gather(Objects.requireNonNull(source), links, 0, count, out, maxBytes, largeRows);
        }

        private int copyKeys(int count) {
            int next = 0;
            while (next < count && out.bytes() < maxBytes) {
                accept(next++);
            }
            return next;
        }

        /** Appends only the key of one of a step's links. */
        @Override
        public void accept(int position) {
            Objects.requireNonNull(access).copyKey(position, out);
        }

        @Override
        public void discard() {
            out.truncate(rowsBefore);
        }
    }
}
