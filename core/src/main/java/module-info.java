import org.jspecify.annotations.NullMarked;

/** Page memory, latches and row batches: what every other Shardleaf module is built on. */
@NullMarked
module dev.shardleaf.core {
    requires jdk.unsupported;
    requires static org.slf4j;
    requires static transitive org.jspecify;

    exports dev.shardleaf.core;
    exports dev.shardleaf.core.internal.alert to
            dev.shardleaf.freelist,
            dev.shardleaf.btree,
            dev.shardleaf.hashindex,
            dev.shardleaf.durability,
            dev.shardleaf,
            dev.shardleaf.rebalance;
    exports dev.shardleaf.core.internal.index to
            dev.shardleaf.freelist,
            dev.shardleaf.btree,
            dev.shardleaf.hashindex,
            dev.shardleaf.durability,
            dev.shardleaf,
            dev.shardleaf.rebalance;
    exports dev.shardleaf.core.internal.memory to
            dev.shardleaf.freelist,
            dev.shardleaf.btree,
            dev.shardleaf.hashindex,
            dev.shardleaf.durability,
            dev.shardleaf,
            dev.shardleaf.rebalance;
    exports dev.shardleaf.core.internal.page to
            dev.shardleaf.freelist,
            dev.shardleaf.btree,
            dev.shardleaf.hashindex,
            dev.shardleaf.durability,
            dev.shardleaf,
            dev.shardleaf.rebalance;
    exports dev.shardleaf.core.internal.row to
            dev.shardleaf.freelist,
            dev.shardleaf.btree,
            dev.shardleaf.hashindex,
            dev.shardleaf.durability,
            dev.shardleaf,
            dev.shardleaf.rebalance;
    exports dev.shardleaf.core.internal.standalone to
            dev.shardleaf.freelist,
            dev.shardleaf.btree,
            dev.shardleaf.hashindex,
            dev.shardleaf.durability,
            dev.shardleaf,
            dev.shardleaf.rebalance;
    exports dev.shardleaf.core.internal.sync to
            dev.shardleaf.freelist,
            dev.shardleaf.btree,
            dev.shardleaf.hashindex,
            dev.shardleaf.durability,
            dev.shardleaf,
            dev.shardleaf.rebalance;
}
