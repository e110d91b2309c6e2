import org.jspecify.annotations.NullMarked;

/** A B+ tree from byte keys to links. */
@NullMarked
module dev.shardleaf.btree {
    requires transitive dev.shardleaf.core;

    exports dev.shardleaf.btree;
    exports dev.shardleaf.btree.internal to
            dev.shardleaf;
}
