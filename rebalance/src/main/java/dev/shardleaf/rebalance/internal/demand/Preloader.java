package dev.shardleaf.rebalance.internal.demand;

import static java.util.Objects.requireNonNull;

import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.encoding.Deadlines;
import dev.shardleaf.internal.meters.Count;
import dev.shardleaf.internal.transfer.Intake;
import dev.shardleaf.rebalance.EntryInitializer;
import dev.shardleaf.rebalance.SuppliedRow;
import java.time.Instant;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Stores the rows of a scan. A whole run of them is written to pages first, and then gets its entries. A row whose
 * entry fails is rolled back: its key was written here meanwhile, the host refused it or threw, or memory ran out.
 */
final class Preloader implements IntPredicate, SuppliedRow {
    private final @Nullable EntryInitializer initializer;
    private final Meter meter;

    // The row that the initializer is looking at. One object stands for all, so that none is allocated.
    private String table = "";
    private int partition;
    private RowList rows = new RowBuffer();
    private int row;

    Preloader(@Nullable EntryInitializer initializer, Meter meter) {
        this.initializer = initializer;
        this.meter = meter;
    }

    void preload(Lane lane, RowList supplied, int from, int to) {
        Intake intake = lane.intake;
        table = lane.table.name();
        partition = intake.partition().number();
        rows = supplied;
        long rolledBackBefore = intake.rowsRolledBack();
        try {
            if (initializer instanceof RowByRow) {
                for (int next = from; next < to; next++) {
                    intake.preload(supplied, next, next + 1, null);
                }
            } else {
                intake.preload(supplied, from, to, initializer == null ? null : this);
            }
        } finally {
            long rolledBack = intake.rowsRolledBack() - rolledBackBefore;
            meter.countRows(to - from, payloadBytes(supplied, from, to), rolledBack);
            lane.table.meters().add(Count.ROWS_RECEIVED, to - from);
            lane.table.meters().add(Count.ROWS_ROLLED_BACK, rolledBack);
        }
    }

    private static long payloadBytes(RowList rows, int from, int to) {
        long bytes = 0;
        for (int row = from; row < to; row++) {
            bytes += rows.keyLength(row) + rows.valueLength(row);
        }
        return bytes;
    }

    @Override
    public boolean test(int row) {
        this.row = row;
        return requireNonNull(initializer).initialize(this);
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
        return Deadlines.toInstant(rows.deadline(row));
    }
}
