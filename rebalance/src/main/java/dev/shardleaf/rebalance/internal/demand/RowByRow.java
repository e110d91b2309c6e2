package dev.shardleaf.rebalance.internal.demand;

import dev.shardleaf.rebalance.EntryInitializer;
import dev.shardleaf.rebalance.SuppliedRow;

/**
 * Selects the baseline that the batch path is measured against. A transfer that is given this as its initializer
 * stores each supplied row on its own, in the same structures.
 */
public final class RowByRow implements EntryInitializer {
    @Override
    public boolean initialize(SuppliedRow row) {
        return true;
    }
}
