import org.jspecify.annotations.NullMarked;

/** An off-heap store of partitioned tables, built around batches. */
@NullMarked
module dev.shardleaf {
    requires dev.shardleaf.btree;
    requires dev.shardleaf.durability;
    requires dev.shardleaf.freelist;
    requires dev.shardleaf.hashindex;
    requires org.agrona;
    requires org.jctools.core;
    requires static jdk.management;
    requires static transitive org.jspecify;

    exports dev.shardleaf;
    exports dev.shardleaf.internal.lineage to
            dev.shardleaf.rebalance;
    exports dev.shardleaf.internal.transfer to
            dev.shardleaf.rebalance;
}
