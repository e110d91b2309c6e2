package dev.shardleaf.btree;

import dev.shardleaf.btree.internal.KeyRange;
import dev.shardleaf.btree.internal.Tree;
import dev.shardleaf.btree.internal.TreeScanner;
import dev.shardleaf.core.internal.IndexAccess;
import dev.shardleaf.core.internal.OneThread;
import dev.shardleaf.core.internal.RowBuffer;
import dev.shardleaf.core.internal.Standalone;
import java.util.Arrays;

/**
 * Walks a range of a tree, for one thread at a time. It returns each key that stays in the tree exactly once, in order,
 * and may or may not return keys that come or go meanwhile. It holds nothing between calls, so it needs no closing.
 */
public final class TreeCursor {
    private final Standalone standalone;
    private final Tree tree;
    private final KeyRange range;
    private final TreeScanner scanner = new TreeScanner();
    private final RowBuffer keys = new RowBuffer();
    private final OneThread user = new OneThread("cursor");
    private long[] links = {};
    private int position = -1;

    private final IndexAccess.StepFetcher copyEntries = new IndexAccess.StepFetcher() {
        @Override
        public int fetch(long[] found, int count) {
            links = Arrays.copyOf(found, count);
            for (int i = 0; i < count; i++) {
                scanner.copyKey(i, keys);
            }
            return count;
        }

        @Override
        public void discard() {
            keys.clear();
        }
    };

    TreeCursor(Standalone standalone, Tree tree, KeyRange range) {
        this.standalone = standalone;
        this.tree = tree;
        this.range = range;
    }

    /** Moves to the next entry, or returns false if there is none. */
    public boolean next() {
        try (var claim = user.claim();
                var pass = standalone.read()) {
            position = Math.min(position + 1, keys.size());
            while (position == keys.size() && !range.isEmpty()) {
                keys.clear();
                position = 0;
                scanner.step(tree, range, Integer.MAX_VALUE, copyEntries);
            }
            return position < keys.size();
        }
    }

    /** Returns a copy of the current key. */
    public byte[] key() {
        return keys.key(current());
    }

    /** Returns the link that the current key had when its leaf was read. */
    public long link() {
        return links[current()];
    }

    private int current() {
        if (position < 0 || position >= keys.size()) {
            throw new IllegalStateException("The cursor is not on an entry. Call next(), and read only if it is true.");
        }
        return position;
    }
}
