package dev.shardleaf.rebalance.internal.demand;

import dev.shardleaf.internal.lineage.Lineage;
import dev.shardleaf.internal.lineage.Stand;
import dev.shardleaf.internal.transfer.Digest;
import dev.shardleaf.internal.transfer.Intake;
import dev.shardleaf.internal.transfer.RunningSummary;
import dev.shardleaf.internal.transfer.Sketch;
import dev.shardleaf.internal.transfer.TransferTable;
import org.jspecify.annotations.Nullable;

/** One partition of one table, as a transfer receives it. */
final class TableCopy {
    final TransferTable table;
    final int partition;
    final Intake intake;

    /** For a handoff, while one is being prepared. */
    @Nullable
    RunningSummary<Digest> digest;

    /** For a patch, until it is sent. */
    @Nullable
    RunningSummary<Sketch> sketch;

    /** The source's lineage and position at the last section that was applied. */
    Lineage lineage = Lineage.NONE;

    long position;

    TableCopy(TransferTable table, int partition, Intake intake) {
        this.table = table;
        this.partition = partition;
        this.intake = intake;
    }

    /** Returns how many rows the copy has. */
    long size() {
        return intake.size();
    }

    /** A copy that lacks rows has no part in its source's history, so no whole copy gives way to it. */
    Stand stand() {
        return new Stand(intake.hasEveryRow() ? lineage : Lineage.NONE, position);
    }

    void stopSummaries() {
        if (digest != null) {
            digest.stop();
            digest = null;
        }
        if (sketch != null) {
            sketch.stop();
            sketch = null;
        }
    }
}
