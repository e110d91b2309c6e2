import org.jspecify.annotations.NullMarked;

/** Moves partitions between Shardleaf stores. */
@NullMarked
module dev.shardleaf.rebalance {
    requires transitive dev.shardleaf;
    requires dev.shardleaf.core;
    requires io.netty.buffer;
    requires io.netty.common;
    requires io.netty.handler;
    requires io.netty.transport;
    requires org.agrona;

    exports dev.shardleaf.rebalance;
}
