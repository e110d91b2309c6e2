package dev.shardleaf.internal.versions;

import dev.shardleaf.PartitionState;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A partition's states and generations over time, as far back as the oldest open snapshot. Thread-safe. */
public final class PartitionTimeline implements Keepers.Keeper {
    /** A stretch of time with one generation, or none. The snapshots above {@code after}, up to the next era's, opened in it. */
    public static final class Era {
        /** The state that began the era. Going from one readable state to another begins none. */
        public final PartitionState state;

        /** Null if the partition was not readable. */
        public final @Nullable Generation generation;

        private final long after;
        private volatile @Nullable Era previous;

        /** Null until the era has ended. Guarded by the timeline. */
        private Keepers.@Nullable Listing listing;

        private Era(long after, PartitionState state, @Nullable Generation generation, @Nullable Era previous) {
            this.after = after;
            this.state = state;
            this.generation = generation;
            this.previous = previous;
        }
    }

    private final TableHistory table;
    private final Snapshots snapshots;
    private final int partition;
    private volatile Era latest;

    /** Starts with a partition that has been empty since before any snapshot. Its rows are null unless they are readable. */
    public PartitionTimeline(TableHistory table, int partition, PartitionState state, @Nullable Generation readable) {
        this.table = table;
        this.snapshots = table.snapshots();
        this.partition = partition;
        this.latest = begin(0, state, readable, null);
    }

    /** Returns the partition as a snapshot saw it. */
    public Era at(Viewpoint viewpoint) {
        Era era = latest;
        while (era != null && era.after >= viewpoint.number) {
            era = era.previous;
        }
        viewpoint.checkOpen(); // The era of a closed or failed snapshot may be gone.
        return Objects.requireNonNull(era);
    }

    /** Returns whether the partition has been readable ever since the snapshot, with the same generation of rows. */
    public boolean isUnbrokenSince(Viewpoint viewpoint) {
        return latest.after < viewpoint.number;
    }

    /** Notes a new state, with its rows if they are readable. The caller is inside the write gate. */
    public void become(PartitionState state, @Nullable Generation readable) {
        synchronized (this) {
            if (readable != null && readable == latest.generation) {
                return;
            }
            long lastSnapshot = snapshots.lastNumber;
            latest.listing = snapshots.keepers.add(lastSnapshot, this);
            latest = begin(lastSnapshot, state, readable, latest);
        }
        dropUnneeded();
    }

    /** Drops the past eras in which no open snapshot began, and releases their generations. */
    @Override
    public synchronized void dropUnneeded() {
        Era later = latest;
        for (Era era = later.previous; era != null; era = era.previous) {
            if (snapshots.isAnyOpen(era.after, later.after)) {
                later = era;
            } else {
                later.previous = era.previous;
                snapshots.keepers.remove(Objects.requireNonNull(era.listing));
                if (era.generation != null) {
                    era.generation.release();
                }
            }
        }
    }

    /** Two generations of a partition have the same keys, so while snapshots read both they cannot share a history. */
    History historyFor(long readableAfter) {
        return latest.previous == null ? table.shared(partition) : new History(table, readableAfter);
    }

    private Era begin(long after, PartitionState state, @Nullable Generation readable, @Nullable Era previous) {
        if (readable != null) {
            readable.retain();
            readable.becomeReadable(this, after);
        }
        return new Era(after, state, readable, previous);
    }
}
