package dev.shardleaf.core.internal.index;

/** Says which index each key of a batch belongs to. They are all of one kind, and the keys of each lie together. */
public interface Indexes {
    Index indexOf(int row);

    /** Returns where the keys end that belong to the same index as this one. It may be past the end of the batch. */
    int endOfIndex(int row);
}
