package dev.shardleaf.rebalance.internal.supply;

import static java.util.Objects.requireNonNull;

import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.rebalance.internal.wire.FieldWriter;
import dev.shardleaf.rebalance.internal.wire.FrameHeader;
import dev.shardleaf.rebalance.internal.wire.SupplyFrame;
import org.jspecify.annotations.Nullable;

/** A supply frame while it is being filled. Rows go straight into the frame, and its sections follow at the close. */
final class Draft {
    private final FieldWriter sections = new FieldWriter();
    private @Nullable SupplyFrame frame;

    void start(SupplyFrame empty) {
        frame = empty;
        sections.clear();
    }

    boolean isStarted() {
        return frame != null;
    }

    SupplyFrame frame() {
        return requireNonNull(frame);
    }

    FieldWriter sections() {
        return sections;
    }

    /** Returns the free bytes, which are negative if the frame holds one row larger than a usual frame. */
    int room() {
        return FrameHeader.FRAME_BYTES - frame().bytes() - sections.size();
    }

    /** Adds rows that lie end to end. */
    void addRows(RowList rows, int from, int to) {
        int offset = rows.rowOffset(from);
        frame().addRows(rows.array(), offset, rows.rowOffset(to - 1) + rows.rowBytes(to - 1) - offset);
    }

    SupplyFrame close() {
        SupplyFrame closed = frame();
        frame = null;
        closed.close(sections);
        return closed;
    }
}
