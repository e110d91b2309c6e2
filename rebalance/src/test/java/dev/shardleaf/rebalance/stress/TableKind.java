package dev.shardleaf.rebalance.stress;

import dev.shardleaf.IndexKind;

/** The tables that a node can have, one of each kind. */
enum TableKind {
    TREE(IndexKind.TREE, false),
    HASH(IndexKind.HASH, false),
    TREE_CACHE(IndexKind.TREE, true),
    HASH_CACHE(IndexKind.HASH, true);

    final IndexKind index;
    final boolean evicts;

    TableKind(IndexKind index, boolean evicts) {
        this.index = index;
        this.evicts = evicts;
    }
}
