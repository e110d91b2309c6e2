package dev.shardleaf.rebalance.internal.demand;

import static java.util.Objects.requireNonNull;

import dev.shardleaf.internal.transfer.CopyCursor;
import dev.shardleaf.internal.transfer.Intake;
import dev.shardleaf.internal.transfer.IntakeGroup;
import dev.shardleaf.internal.transfer.RunningDigest;
import dev.shardleaf.internal.transfer.TransferTable;
import dev.shardleaf.rebalance.internal.wire.Sections;
import dev.shardleaf.rebalance.internal.wire.Spare;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The partitions that a transfer receives, by number. */
final class Copies {
    private static final Spare<Intake.Scratch> SPARE_SCRATCH = new Spare<>(Intake.Scratch::new);

    private final List<TransferTable> tables;
    private final List<Copy> all = new ArrayList<>();
    private final @Nullable Copy[] byPartition;
    private final Intake.Scratch intakeScratch = SPARE_SCRATCH.take();

    /** Makes the partitions {@code MOVING}: all of them or, if one refuses, none. */
    Copies(List<TransferTable> tables, BitSet partitions, boolean replace) {
        this.tables = tables;
        byPartition = new Copy[tables.get(0).partitionCount()];
        CopyCursor.Scratch digestScratch = new CopyCursor.Scratch(RunningDigest.SLICE_BYTES);
        for (IntakeGroup intakes : IntakeGroup.open(tables, partitions, replace, intakeScratch)) {
            Copy copy = new Copy(tables, intakes, digestScratch);
            byPartition[copy.partition] = copy;
            all.add(copy);
        }
    }

    List<TransferTable> tables() {
        return tables;
    }

    List<Copy> all() {
        return all;
    }

    int partitionCount() {
        return byPartition.length;
    }

    Copy get(int partition) {
        return requireNonNull(byPartition[partition]);
    }

    /** The copy that a section names. */
    Copy of(Sections section) {
        Copy copy = section.partition() < byPartition.length ? byPartition[section.partition()] : null;
        if (copy == null || section.table() >= tables.size()) {
            throw section.unexpected();
        }
        return copy;
    }

    BitSet unfinished() {
        BitSet unfinished = new BitSet();
        for (Copy copy : all) {
            unfinished.set(copy.partition, copy.phase != Copy.Phase.FINISHED);
        }
        return unfinished;
    }

    /** The partitions that the host took out of the transfer without owning them in every table. */
    BitSet withdrawnUnowned() {
        BitSet unowned = new BitSet();
        for (Copy copy : all) {
            unowned.set(copy.partition, copy.withdrawn && !copy.intakes.isOwned());
        }
        return unowned;
    }

    /**
     * Notes that a supplier has come back with another store, whose positions cannot be compared with the old one's.
     */
    void storeWasReplaced(long oldId, long newId) {
        for (Copy copy : all) {
            for (TableCopy tableCopy : copy.tableCopies) {
                if (tableCopy.followedStore == oldId || tableCopy.successorStore == oldId) {
                    tableCopy.successorStore = newId;
                }
            }
        }
    }

    /** Stops receiving every partition, for good. */
    void abandon() {
        for (Copy copy : all) {
            copy.abandon();
        }
        SPARE_SCRATCH.keep(intakeScratch);
    }
}
