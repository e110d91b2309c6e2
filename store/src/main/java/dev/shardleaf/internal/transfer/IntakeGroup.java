package dev.shardleaf.internal.transfer;

import dev.shardleaf.PartitionState;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.write.AtomicWrite;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** The intakes of one partition number in every table of a transfer, which become complete together. One thread. */
public final class IntakeGroup {
    /** The most bytes of rows in a {@link SuppliedCommit}. */
    public static final int MAX_COMMIT_BYTES = AtomicWrite.MAX_BYTES;

    private final int partition;
    private final List<Intake> intakes = new ArrayList<>();
    private final List<LocalPartition> partitions;

    private IntakeGroup(List<TransferTable> tables, int partition) {
        this.partition = partition;
        partitions = TransferTable.partitionsOf(tables, partition);
    }

    /** Opens these partitions of every table, durably: all of them or, if one refuses, none. */
    public static List<IntakeGroup> open(
            List<TransferTable> tables, BitSet numbers, Mode mode, Intake.Scratch scratch) {
        for (TransferTable table : tables) {
            for (int number = numbers.nextSetBit(0); number >= 0; number = numbers.nextSetBit(number + 1)) {
                Intake.checkCanOpen(table.raw.partition(number), mode);
            }
        }
        List<IntakeGroup> groups = new ArrayList<>();
        try {
            for (int number = numbers.nextSetBit(0); number >= 0; number = numbers.nextSetBit(number + 1)) {
                IntakeGroup group = new IntakeGroup(tables, number);
                groups.add(group);
                for (LocalPartition partition : group.partitions) {
                    group.intakes.add(Intake.open(partition, mode, scratch));
                }
            }
            tables.get(0).raw.journal().sync();
            return groups;
        } catch (Throwable e) { // A writer or another transfer got in since the check.
            groups.forEach(IntakeGroup::undo);
            throw e;
        }
    }

    private void undo() {
        for (Intake intake : intakes) {
            try {
                intake.undo();
            } catch (IllegalStateException e) {
                // Its table was dropped or the store closed. The other tables' partitions still need their states back.
            }
        }
    }

    public int partition() {
        return partition;
    }

    public Intake intake(int table) {
        return intakes.get(table);
    }

    /** Returns whether any intake has ended, as it does when the host promotes or drops its partition. */
    public boolean isDetached() {
        for (Intake intake : intakes) {
            if (intake.isDetached()) {
                return true;
            }
        }
        return false;
    }

    public boolean isOwned() {
        return intakes.stream().allMatch(intake -> intake.partition().state() == PartitionState.OWNING);
    }

    /** Returns whether any of the partitions is a backup, also after its intake has ended. */
    public boolean isBackup() {
        return partitions.stream().anyMatch(partition -> partition.shown().state() == PartitionState.BACKUP);
    }

    /**
     * Returns whether whole copies gain by waiting to {@linkplain Intake#complete complete} together with others, as they then share their syncs. Rows that they
     * replace stay in memory meanwhile, so there must be this much to spare.
     */
    public boolean mayWaitForOthers(long spareBytes) {
        PagePool pool = partitions.get(0).table().pool();
        return partitions.get(0).isJournaled()
                && (pool.freePageCount() * pool.pageSize() >= spareBytes
                        || intakes.stream().allMatch(intake -> intake.completeData() == null));
    }

    /** Ends every intake. A copy that is incomplete goes back to the rows that it held before. */
    public void close() {
        intakes.forEach(Intake::close);
    }
}
