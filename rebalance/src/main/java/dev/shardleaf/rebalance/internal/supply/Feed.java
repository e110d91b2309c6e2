package dev.shardleaf.rebalance.internal.supply;

import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.lineage.Stand;
import dev.shardleaf.internal.transfer.Outlet;
import dev.shardleaf.rebalance.internal.wire.SectionKind;

/**
 * Writes one partition of one table into frames: its scan, or a patch for the rows that the demander holds. The partition's changes go from
 * its {@link Outlet} straight to the session's {@link Outbox}.
 */
final class Feed {
    /** No commit of the store's has this id. */
    private static final long PATCH_COMMIT = 0;

    private static final long NO_PATCH = -1;

    final Outlet outlet;

    private final int tableIndex;
    private final int partition;
    private boolean begun;
    private Stand held = Stand.NONE;
    private long heldRows = NO_PATCH;
    private long appliedPosition = -1;

    Feed(int tableIndex, int partition, Outlet outlet) {
        this.tableIndex = tableIndex;
        this.partition = partition;
        this.outlet = outlet;
    }

    /** Notes what the demander already holds. */
    void held(Stand stand, long rows) {
        held = stand;
        heldRows = rows;
    }

    Stand held() {
        return held;
    }

    boolean canPatch() {
        return heldRows >= 0;
    }

    /** Returns by how many rows the two sides' counts differ. */
    long rowsApart() {
        return Math.abs(outlet.size() - heldRows);
    }

    /** Throws unless the copy has begun, or may. */
    void checkSupplies() {
        if (!begun) {
            outlet.checkSupplies(held);
        }
    }

    /** Queues the rows that differ, as a share of one commit. The caller keeps writers out until every table's {@link #endPatch}. */
    void beginPatch(Outbox outbox, RowList rows) {
        Stand stand = outlet.stand();
        begun = true;
        outlet.cursor.skipToEnd();
        outbox.branched(tableIndex, partition, stand.lineage());
        outbox.addSection(SectionKind.PATCH, tableIndex, partition, description());
        outbox.commitBegins(tableIndex, partition, PATCH_COMMIT);
        for (int row = 0; row < rows.size(); row++) {
            outbox.changed(tableIndex, partition, stand.position(), rows, row);
        }
    }

    void endPatch(Outbox outbox) {
        outbox.commitEnds(tableIndex, partition);
    }

    void end(Outbox outbox) {
        outbox.addSection(SectionKind.END, tableIndex, partition, description());
    }

    /** Copies the next rows that fit, and returns whether they were the last. */
    boolean copyInto(Draft draft, int budgetBytes) {
        if (!begun) {
            begin(draft);
        }
        RowList rows = outlet.cursor.next(budgetBytes, draft.frame().rowBytes() == 0);
        if (rows.size() > 0) {
            draft.sections().section(SectionKind.ROWS, tableIndex, partition, rows.size());
            draft.addRows(rows, 0, rows.size());
        }
        return outlet.cursor.isAtEnd();
    }

    private void begin(Draft draft) {
        begun = true;
        draft.sections()
                .section(SectionKind.LINEAGE, tableIndex, partition, 0)
                .values(outlet.stand().lineage().words());
        draft.sections().section(SectionKind.BEGIN, tableIndex, partition, 0).values(description());
    }

    void end(Draft draft) {
        draft.sections().section(SectionKind.END, tableIndex, partition, 0).values(description());
    }

    private long[] description() {
        return new long[] {outlet.stand().position(), outlet.size(), outlet.idBound()};
    }

    /** Passes on later changes, if the copy has begun. No writer may get in between the copy and this. */
    void watch() {
        if (begun) {
            outlet.watch();
        }
    }

    /** The position that the demander's complete copy has reached, or -1 if it has none or no longer follows. */
    long appliedPosition() {
        return outlet.isClosed() ? -1 : appliedPosition;
    }

    void applied(long position) {
        appliedPosition = Math.max(appliedPosition, position);
    }
}
