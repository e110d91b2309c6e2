package dev.shardleaf.internal.raw;

import dev.shardleaf.btree.internal.KeyRange;
import dev.shardleaf.btree.internal.Tree;
import dev.shardleaf.btree.internal.TreeScanner;
import dev.shardleaf.core.internal.RowBuffer;

/** Reads a tree's keys in order, a leaf at a time, and no row. The tree may change between two calls. */
final class KeyReader implements TreeScanner.Fetcher {
    private final Tree tree;
    private final TreeScanner scanner = new TreeScanner();
    private final KeyRange range = KeyRange.all();
    private final RowBuffer keys = new RowBuffer();

    KeyReader(Tree tree) {
        this.tree = tree;
    }

    /** Reads the next keys, and returns false if there are none. */
    boolean next() {
        keys.clear();
        while (keys.size() == 0 && !range.isEmpty()) {
            scanner.step(tree, range, Integer.MAX_VALUE, this);
        }
        return keys.size() > 0;
    }

    /** The keys that were last read, as removals. */
    RowBuffer keys() {
        return keys;
    }

    @Override
    public int fetch(long[] links, int count) {
        for (int i = 0; i < count; i++) {
            scanner.copyKey(i, keys);
        }
        return count;
    }

    @Override
    public void discard() {
        keys.clear();
    }
}
