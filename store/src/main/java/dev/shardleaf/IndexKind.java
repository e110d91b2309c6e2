package dev.shardleaf;

/** How a table finds its rows. */
public enum IndexKind {
    /** A B+ tree for each partition, which keeps keys in order. */
    TREE
}
