package dev.shardleaf.hashindex.internal;

import dev.shardleaf.core.internal.row.KeyOrder;

/** Entries for keys that a table lacks: each key once, sorted by {@link KeyOrder#rankOf} their hashes. */
public interface NewEntries {
    int size();

    /** Returns a key's {@link KeyOrder#hashOf hash}, of which only the low 40 bits matter. */
    long hash(int index);

    default long rank(int index) {
        return KeyOrder.rankOf(hash(index));
    }

    long link(int index);
}
