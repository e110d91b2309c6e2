package dev.shardleaf.rebalance.internal.supply;

import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.transfer.Outlet;
import dev.shardleaf.rebalance.internal.wire.SectionKind;

/**
 * Writes the scan of one partition of one table into frames, or only a MATCH if the demander already holds the same rows.
 * The partition's changes go from its {@link Outlet} straight to the session's {@link Outbox}.
 */
final class Feed {
    private static final long NOTHING_HELD = -1;

    private final int tableIndex;
    private final int partition;
    private final Outlet outlet;
    private boolean begun;
    private long heldRows = NOTHING_HELD;
    private long heldDigest;
    private long appliedPosition = -1;

    Feed(int tableIndex, int partition, Outlet outlet) {
        this.tableIndex = tableIndex;
        this.partition = partition;
        this.outlet = outlet;
    }

    /** Notes what the demander already holds. */
    void held(long rows, long digest) {
        heldRows = rows;
        heldDigest = digest;
    }

    /** Whether a digest could show that the demander needs no copy. */
    boolean mayMatch() {
        return !begun && heldRows != NOTHING_HELD && (outlet.digest.isStarted() || heldRows == outlet.size());
    }

    /** Hashes one more slice of the partition, and returns whether the digest is now known and kept current. */
    boolean advanceDigest() {
        return outlet.digest.advance();
    }

    /** Whether the copy has not begun, and the demander's rows equal the partition's at this moment. */
    boolean matches() {
        if (begun) {
            return false;
        }
        outlet.checkComplete();
        return outlet.digest.isStarted() && heldRows == outlet.size() && heldDigest == outlet.digest.value();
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
        boolean matches = matches();
        begun = true;
        outlet.digest.stop();
        if (matches) {
            outlet.cursor.skipToEnd();
        }
        describe(draft, matches ? SectionKind.MATCH : SectionKind.BEGIN);
    }

    void end(Draft draft) {
        describe(draft, SectionKind.END);
    }

    private void describe(Draft draft, SectionKind kind) {
        draft.sections()
                .section(kind, tableIndex, partition, 0)
                .value(outlet.position())
                .value(outlet.size())
                .value(outlet.idBound());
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
