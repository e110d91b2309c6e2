package dev.shardleaf.internal.partition;

import dev.shardleaf.internal.journal.Journal;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** The partitions that have one number in several tables of a store, for changes that must reach all at once. */
public final class PartitionGroup {
    /** A writer pins within one table, so taking tables in one order is enough to rule out a deadlock. */
    private static final Comparator<LocalPartition> LOCK_ORDER =
            Comparator.comparing(partition -> partition.table().name());

    private final LocalPartition[] partitions;

    public PartitionGroup(List<RawTable> tables, int number) {
        partitions = new LocalPartition[tables.size()];
        for (int i = 0; i < partitions.length; i++) {
            partitions[i] = tables.get(i).partition(number);
        }
        Arrays.sort(partitions, LOCK_ORDER);
    }

    /** Runs {@code action} while no writer has any of them pinned. It may watch, seal and finish them. */
    public void exclusively(Runnable action) {
        RawTable first = partitions[0].table();
        int shut = 0;
        first.enterWrite();
        try {
            for (; shut < partitions.length; shut++) {
                partitions[shut].locks.shut();
            }
            for (LocalPartition partition : partitions) {
                partition.locks.takeOver();
                partition.table().checkOpen();
            }
            action.run();
        } finally {
            while (shut > 0) {
                partitions[--shut].locks.letIn();
            }
            first.leaveWrite();
        }
    }

    /** Like {@link #exclusively}, for seals. They survive a crash together, and are synced when this returns. */
    public void durably(Runnable action) {
        Journal journal = partitions[0].table().journal();
        exclusively(() -> {
            journal.admit();
            journal.atomically(action);
        });
        journal.sync();
    }
}
