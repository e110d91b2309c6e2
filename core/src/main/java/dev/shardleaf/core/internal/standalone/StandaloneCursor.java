package dev.shardleaf.core.internal.standalone;

import dev.shardleaf.core.internal.index.IndexAccess;
import dev.shardleaf.core.internal.index.IndexCursor;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.sync.OneThread;
import java.util.Arrays;

/** Walks a {@link StandaloneIndex} in short steps, for one thread at a time. It holds nothing between calls. */
public final class StandaloneCursor {
    private static final int STEP_ENTRIES = 256;

    private final StandaloneIndex source;
    private final IndexCursor cursor;
    private final IndexAccess access;
    private final RowBuffer keys = new RowBuffer();
    private final OneThread user = new OneThread("cursor");
    private long[] links = {};
    private int position = -1;

    private final IndexAccess.StepFetcher copyEntries = new IndexAccess.StepFetcher() {
        @Override
        public int fetch(long[] entries, int count) {
            links = Arrays.copyOf(entries, count);
            for (int i = 0; i < count; i++) {
                access.copyKey(i, keys);
            }
            return count;
        }

        @Override
        public void discard() {
            keys.clear();
        }
    };

    public StandaloneCursor(StandaloneIndex source, IndexCursor cursor) {
        this.source = source;
        this.cursor = cursor;
        this.access = source.index().newAccess();
    }

    public boolean next() {
        try (var claim = user.claim();
                var pass = source.standalone().read()) {
            position = Math.min(position + 1, keys.size());
            while (position == keys.size() && !cursor.isEmpty()) {
                keys.clear();
                position = 0;
                access.step(source.index(), cursor, STEP_ENTRIES, copyEntries);
            }
            return position < keys.size();
        }
    }

    public byte[] key() {
        long version = user.version();
        try {
            return keys.key(current());
        } finally {
            user.validate(version);
        }
    }

    public long link() {
        long version = user.version();
        try {
            return links[current()];
        } finally {
            user.validate(version);
        }
    }

    private int current() {
        if (position < 0 || position >= keys.size()) {
            throw new IllegalStateException("The cursor is not on an entry. Call next(), and read only if it is true.");
        }
        return position;
    }
}
