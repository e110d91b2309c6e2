package dev.shardleaf.rebalance.internal.supply;

import dev.shardleaf.rebalance.internal.wire.FrameHeader;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** Copies the partitions that were demanded into frames, one partition after another. Small ones share a frame. */
final class Scanner {
    /** A frame of changes that has less room than this is sent without scanned rows. */
    private static final int MIN_ROOM = FrameHeader.FRAME_BYTES / 8;

    private final Outbox outbox;
    private final ArrayDeque<SourcePartition> demanded = new ArrayDeque<>();
    private boolean nextRowTravelsAlone;

    /** How much of the current frame the throttle leaves unused. */
    private int spareRoom;

    Scanner(Outbox outbox) {
        this.outbox = outbox;
    }

    void demand(SourcePartition source) {
        demanded.addLast(source);
    }

    /** The partition being copied, or null if none is left. */
    @Nullable
    SourcePartition current() {
        while (!demanded.isEmpty() && !demanded.getFirst().isCopying()) {
            demanded.removeFirst();
        }
        return demanded.peekFirst();
    }

    /** Fills one frame with about {@code budgetBytes} of rows. */
    void step(SourcePartition first, int budgetBytes) {
        // Only the first partition of a frame can have changes queued already. The frame is claimed while that
        // partition's writers are kept out, so earlier changes precede these rows and later ones follow them.
        first.exclusively(() -> {
            Draft draft = outbox.claim(nextRowTravelsAlone ? FrameHeader.FRAME_BYTES : MIN_ROOM + first.sectionBytes());
            int changeBytes = draft.frame().rowBytes();
            spareRoom = Math.max(0, draft.room() - budgetBytes);
            first.copyInto(draft, spareRoom);
            nextRowTravelsAlone = first.isCopying() && draft.frame().rowBytes() == changeBytes;
        });
        if (!first.isCopying()) {
            addSmallPartitions(outbox.claimed());
        }
        outbox.closeClaimed();
    }

    /** A partition that can go whole in the next frame is not cut: the demander then builds its index in one step. */
    private boolean isWorthStarting(SourcePartition next, int room) {
        long bytes = next.sectionBytes() + next.rowBytes();
        return room >= next.sectionBytes()
                && (bytes <= room || bytes > FrameHeader.FRAME_BYTES - FrameHeader.BYTES - spareRoom);
    }

    private void addSmallPartitions(Draft draft) {
        while (true) {
            SourcePartition next = current();
            if (next == null || !isWorthStarting(next, draft.room() - spareRoom)) {
                return;
            }
            next.exclusively(() -> next.copyInto(draft, spareRoom));
            if (next.isCopying()) {
                return;
            }
        }
    }
}
