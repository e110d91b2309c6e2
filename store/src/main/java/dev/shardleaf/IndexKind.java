package dev.shardleaf;

/** How a table finds its rows. */
public enum IndexKind {
    /** A B+ tree for each partition, which keeps keys in order. */
    TREE,

    /**
     * A hash index for each partition, which finds a key faster and keeps no order. Scans return rows in no useful
     * order, and a call that needs one throws {@link UnsupportedOperationException}. Keys are placed by a secret of
     * the table, so they cannot be chosen to collide, and the order differs between tables. Writers of one partition take
     * turns, so such a table has 256 partitions unless it is given a count.
     */
    HASH
}
