package dev.shardleaf.internal.partition;

import dev.shardleaf.core.internal.page.PageOwner;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one write needs, over all the times that it finds no page for the same row. For one thread. */
public final class RoomRequest {
    /** Gets the pages as spares that no other owner can take, until {@link PageOwner#stopGathering}. Without one, they stay free. */
    public final @Nullable PageOwner receiver;

    /** The table whose bound the receiver is held to, if any. */
    public @Nullable RawTable table;

    /** The write cannot succeed with fewer. */
    public int leastPages = 1;

    /** So many are worth making, if they can be had without waiting. */
    public int wantedPages = 1;

    /** How many rows could go into holes in the first of {@link #held}, instead of new pages. */
    public int smallRows;

    public boolean mayEvict = true;

    /** The partitions whose turns the writer keeps while it waits, starting with the one that it is writing. */
    public List<LocalPartition> held = List.of();

    public PartitionLocks.Loan loan = PartitionLocks.Loan.NONE;

    /** How often room has been asked for. */
    public int asked;

    /** How many pages the write had for its last try. */
    public int lastGranted;

    public RoomRequest(@Nullable PageOwner receiver) {
        this.receiver = receiver;
    }

    public RoomRequest pages(long least, long wanted) {
        leastPages = (int) Math.min(least, Integer.MAX_VALUE / 8);
        wantedPages = (int) Math.min(Math.max(least, wanted), Integer.MAX_VALUE / 8);
        return this;
    }
}
