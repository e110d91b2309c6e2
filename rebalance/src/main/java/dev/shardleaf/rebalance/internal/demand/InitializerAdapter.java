package dev.shardleaf.rebalance.internal.demand;

import dev.shardleaf.Table;
import dev.shardleaf.core.internal.row.RowFormat;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.rebalance.EntryInitializer;
import dev.shardleaf.rebalance.SuppliedRow;
import java.time.Instant;
import java.util.function.IntPredicate;

/**
 * Asks the host's {@link EntryInitializer} about the rows of a batch, by their numbers. It is itself the row that the
 * host sees, so that no object is allocated for one.
 */
final class InitializerAdapter implements IntPredicate, SuppliedRow {
    private final EntryInitializer initializer;
    private final String table;
    private final int partition;
    private final RowList rows;
    private int row;

    InitializerAdapter(EntryInitializer initializer, String table, int partition, RowList rows) {
        this.initializer = initializer;
        this.table = table;
        this.partition = partition;
        this.rows = rows;
    }

    @Override
    public boolean test(int row) {
        this.row = row;
        return initializer.initialize(this);
    }

    @Override
    public String table() {
        return table;
    }

    @Override
    public int partition() {
        return partition;
    }

    @Override
    public byte[] key() {
        return rows.key(row);
    }

    @Override
    public byte[] value() {
        return rows.value(row);
    }

    @Override
    public Instant deadline() {
        long deadline = rows.deadline(row);
        return deadline == RowFormat.NEVER ? Table.NEVER : Instant.ofEpochMilli(deadline);
    }
}
