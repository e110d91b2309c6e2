package dev.shardleaf.internal.transfer;

import dev.shardleaf.PartitionState;
import dev.shardleaf.internal.lineage.Stand;
import dev.shardleaf.internal.lineage.WriteMarks;
import dev.shardleaf.internal.partition.ExclusiveLock;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.Steward;
import java.util.ArrayList;
import java.util.List;

/**
 * One partition number of several tables, as a replicator changes their states: together, and without waiting for a sync. A crash that
 * loses such a change does no harm, since a replicator starts as the owner of nothing. One thread, unless a method says otherwise.
 */
public final class CopyGroup {
    private final List<LocalPartition> partitions;
    private final WriteMarks marks;

    public CopyGroup(List<TransferTable> tables, int partition) {
        partitions = TransferTable.partitionsOf(tables, partition);
        marks = new WriteMarks(tables.size());
    }

    /** Starts to note who writes the partitions, which are sealed. Whoever changes the state of one runs the action, which must not wait. */
    public void attach(Runnable onChange) {
        for (int table = 0; table < partitions.size(); table++) {
            partitions.get(table).setSteward(new TableSteward(table, onChange));
        }
    }

    public void detach() {
        partitions.forEach(partition -> partition.setSteward(null));
    }

    /** Returns whether the partitions are owned, with all that the calling thread has written to them. Any thread may ask. */
    public boolean hasKeptWrites() {
        boolean isOwning = isOwning(); // First, since a rollback is known only once they are owned again.
        return marks.ask() && isOwning;
    }

    /** Returns whether every table has all its rows, and can supply them. */
    public boolean isComplete() {
        for (LocalPartition partition : partitions) {
            if (!partition.holding().isReadable()) {
                return false;
            }
        }
        return true;
    }

    public boolean isOwning() {
        return areAll(PartitionState.OWNING);
    }

    public boolean isEvicted() {
        return areAll(PartitionState.EVICTED);
    }

    /** Drops the partitions if their tables were created as owners and nothing has happened to them since, and returns whether it did. */
    public boolean dropIfUntouched() {
        boolean[] isUntouched = {false};
        if (!isOwning() || partitions.get(0).position() > 0) {
            return false;
        }
        change(() -> {
            isUntouched[0] = isOwning()
                    && partitions.stream().allMatch(partition -> partition.position() == 0 && partition.size() == 0);
            if (isUntouched[0]) {
                evict();
            }
        });
        return isUntouched[0];
    }

    /** Returns whether a table that was created as an owner has let its partition go. */
    public boolean wasDropped() {
        return partitions.stream()
                .anyMatch(partition -> partition.state() == PartitionState.EVICTED
                        && partition.table().initialState() == PartitionState.OWNING);
    }

    /** Returns each table's stand, as of one moment. So of two readings, one has all that the other has. */
    public List<Stand> stands() {
        if (partitions.size() == 1) {
            return List.of(partitions.get(0).stand());
        }
        List<Stand> stands = new ArrayList<>();
        ExclusiveLock.run(partitions, () -> partitions.forEach(partition -> stands.add(partition.stand())));
        return stands;
    }

    public long lastTerm() {
        return partitions.stream()
                .mapToLong(partition -> partition.lineage().lastTerm())
                .max()
                .orElseThrow();
    }

    /** Stops the writers, if there may be any, in the tables that have not been dropped. */
    public void seal() {
        List<LocalPartition> owned = partitions.stream()
                .filter(partition -> partition.state() == PartitionState.OWNING)
                .toList();
        if (!owned.isEmpty()) {
            ExclusiveLock.run(owned, () -> owned.forEach(LocalPartition::depose));
        }
    }

    /** Owns the rows that are here, or none, in this term. */
    public void promote(long term) {
        change(() -> partitions.forEach(partition -> partition.promote(term)));
    }

    public void drop() {
        change(this::evict);
    }

    private void evict() {
        partitions.forEach(partition -> partition.evict("the partition was dropped"));
    }

    private void change(Runnable change) {
        ExclusiveLock.runAtomically(partitions, change);
    }

    private boolean areAll(PartitionState state) {
        for (LocalPartition partition : partitions) {
            if (partition.state() != state) {
                return false;
            }
        }
        return true;
    }

    private final class TableSteward implements Steward {
        private final int table;
        private final LocalPartition partition;
        private final Runnable onChange;

        TableSteward(int table, Runnable onChange) {
            this.table = table;
            this.onChange = onChange;
            partition = partitions.get(table);
        }

        @Override
        public void written(long keys) {
            marks.wrote(table, partition.position(), keys);
        }

        @Override
        public void becomes(PartitionState state, Stand stand) {
            if (state == PartitionState.OWNING) {
                marks.owned(table, stand);
            } else if (partition.state() == PartitionState.OWNING) {
                marks.left(table, stand);
            }
        }

        @Override
        public void hasBecome() {
            onChange.run();
        }
    }
}
