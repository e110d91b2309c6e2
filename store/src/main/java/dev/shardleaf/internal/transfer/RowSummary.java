package dev.shardleaf.internal.transfer;

import dev.shardleaf.core.internal.row.RowList;

/** What a set of rows comes to, whatever their order. It covers every stored row with its deadline, so two nodes agree whatever their clocks say. */
interface RowSummary {
    void add(RowList rows);

    void remove(RowList rows);

    void clear();
}
