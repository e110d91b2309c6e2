package dev.shardleaf;

/** How a table finds its rows. */
public enum IndexKind {
    /** A B+ tree for each partition, which keeps keys in order. */
    TREE,

    /**
     * A hash index for each partition, which finds a key faster and keeps no order. A lookup reads one index page, and
     * the size of the index does not depend on the length of the keys. A call that needs an order throws
     * {@link UnsupportedOperationException}. Each partition admits one writer at a time, closures included, which is
     * why such a table has 256 partitions by default.
     *
     * <p>The hash function is seeded with a secret of the table, so that an attacker cannot choose keys that collide.
     * The order of a scan therefore differs between tables, stores and nodes, even for the same rows. A table in a
     * directory keeps its secret when it is reopened or {@linkplain Store#backup backed up}.
     *
     * <p>The secret is safe from anyone who can neither read the directory nor see the order of many keys in scans. It
     * does not decide a key's partition, on which all nodes must agree, so chosen keys can still all go to one
     * partition.
     */
    HASH
}
