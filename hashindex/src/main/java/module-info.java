import org.jspecify.annotations.NullMarked;

/** A hash index from byte keys to links. */
@NullMarked
module dev.shardleaf.hashindex {
    requires transitive dev.shardleaf.core;
    requires dev.shardleaf.freelist;

    exports dev.shardleaf.hashindex;
    exports dev.shardleaf.hashindex.internal to
            dev.shardleaf;
}
