import org.jspecify.annotations.NullMarked;

/** Data pages, and the buckets that find room for rows. */
@NullMarked
module dev.shardleaf.freelist {
    requires transitive dev.shardleaf.core;

    exports dev.shardleaf.freelist;
    exports dev.shardleaf.freelist.internal to
            dev.shardleaf.hashindex,
            dev.shardleaf;
}
