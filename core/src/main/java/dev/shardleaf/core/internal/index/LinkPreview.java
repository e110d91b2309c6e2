package dev.shardleaf.core.internal.index;

/** Whoever will read or write the row of a key that is being looked up. */
public interface LinkPreview {
    /** Says that the key is likely to have this link, so that its row can be fetched while the index makes sure. The link may be stale. */
    default void preview(long link) {}
}
