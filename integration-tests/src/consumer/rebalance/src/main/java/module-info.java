module consumer {
    requires dev.shardleaf.micrometer;
    requires dev.shardleaf.rebalance;
}
