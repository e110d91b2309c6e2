package dev.shardleaf.rebalance.internal.demand;

import static java.util.Objects.requireNonNull;

import dev.shardleaf.internal.transfer.CopyCursor;
import dev.shardleaf.internal.transfer.Intake;
import dev.shardleaf.internal.transfer.IntakeGroup;
import dev.shardleaf.internal.transfer.Mode;
import dev.shardleaf.internal.transfer.RunningSummary;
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

    /** For every copy's digests and sketches. */
    final CopyCursor.Scratch summaryScratch = new CopyCursor.Scratch(RunningSummary.SLICE_BYTES);

    private final List<TransferTable> tables;
    private final List<Copy> all = new ArrayList<>();
    private final @Nullable Copy[] byPartition;
    private final Intake.Scratch intakeScratch = SPARE_SCRATCH.take();

    Copies(List<TransferTable> tables) {
        this.tables = tables;
        byPartition = new Copy[tables.get(0).partitionCount()];
    }

    /** Starts to receive the partitions: all of them or, if one refuses, none. They take the place of finished copies. */
    List<Copy> open(BitSet partitions, Mode mode) {
        List<Copy> opened = new ArrayList<>();
        for (IntakeGroup intakes : IntakeGroup.open(tables, partitions, mode, intakeScratch)) {
            Copy copy = new Copy(tables, intakes);
            byPartition[copy.partition] = copy;
            opened.add(copy);
        }
        all.removeIf(copy -> partitions.get(copy.partition));
        all.addAll(opened);
        return opened;
    }

    /** Returns a partition's latest copy, if it has had one. */
    @Nullable
    Copy find(int partition) {
        return byPartition[partition];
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

    /** The partitions that have left the transfer early, and are not owned in every table. */
    BitSet unowned() {
        BitSet unowned = new BitSet();
        for (Copy copy : all) {
            unowned.set(copy.partition, copy.wasReleased && !copy.intakes.isOwned());
        }
        return unowned;
    }

    /** Stops receiving every partition, for good. */
    void abandon() {
        for (Copy copy : all) {
            copy.abandon();
        }
        SPARE_SCRATCH.keep(intakeScratch);
    }
}
