package dev.shardleaf;

/** What a page in use holds. Later versions may add kinds. */
public enum PageKind {
    /** Rows, and the starts of rows that are longer than a page. */
    DATA,
    /** The rest of such long rows. */
    FRAGMENT,
    /** The nodes of a tree, or the buckets and the directory of a hash index. */
    INDEX,
    /** What the eviction policy knows of each key's use. */
    EVICTION,
    /** The keys that a bulk load or a transfer keeps while it runs. */
    STAGING,
    /**
     * What rows were before they changed, for open snapshots. Rows that were cleared or dropped keep their own kinds.
     */
    OLD_VERSIONS
}
