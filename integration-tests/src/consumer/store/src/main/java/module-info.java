module consumer {
    requires dev.shardleaf;
    requires dev.shardleaf.btree;
    requires dev.shardleaf.freelist;
    requires dev.shardleaf.hashindex;
}
