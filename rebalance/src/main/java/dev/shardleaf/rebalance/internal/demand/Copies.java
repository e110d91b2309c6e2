package dev.shardleaf.rebalance.internal.demand;

import static java.util.Objects.requireNonNull;

import dev.shardleaf.PartitionState;
import dev.shardleaf.internal.catalog.Catalog;
import dev.shardleaf.internal.definition.TableDefinition;
import dev.shardleaf.internal.journal.Journal;
import dev.shardleaf.internal.partition.PartitionGroup;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.transfer.CopyCursor;
import dev.shardleaf.internal.transfer.Intake;
import dev.shardleaf.internal.transfer.RunningDigest;
import dev.shardleaf.rebalance.internal.wire.Sections;
import dev.shardleaf.rebalance.internal.wire.Spare;
import dev.shardleaf.rebalance.internal.wire.SuppliedTable;
import dev.shardleaf.rebalance.internal.wire.WireException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Everything that a transfer receives into. */
final class Copies {
    private static final Spare<Intake.Scratch> SPARE_SCRATCH = new Spare<>(Intake.Scratch::new);

    private final List<RawTable> tables;
    private final List<Copy> all = new ArrayList<>();
    private final @Nullable Copy[] byPartition;
    private final Intake.Scratch intakeScratch = SPARE_SCRATCH.take();
    private final CopyCursor.Scratch digestScratch = new CopyCursor.Scratch(RunningDigest.SLICE_BYTES);

    /** Makes the partitions {@code MOVING}: all of them or, if one refuses, none. */
    Copies(List<RawTable> tables, BitSet partitions, boolean replace) {
        this.tables = tables;
        byPartition = new Copy[tables.get(0).partitionCount()];
        for (RawTable table : tables) {
            for (int number = partitions.nextSetBit(0); number >= 0; number = partitions.nextSetBit(number + 1)) {
                Intake.checkCanOpen(table.partition(number), replace);
            }
        }
        List<Intake> opened = new ArrayList<>();
        try {
            for (int number = partitions.nextSetBit(0); number >= 0; number = partitions.nextSetBit(number + 1)) {
                byPartition[number] = open(number, replace, opened);
                all.add(byPartition[number]);
            }
            journal().sync();
        } catch (Throwable e) { // A writer or another transfer got in since the check.
            opened.forEach(Copies::undo);
            throw e;
        }
    }

    private static void undo(Intake intake) {
        try {
            intake.undo();
        } catch (IllegalStateException e) {
            // Its table was dropped or the store closed. The partitions of other tables still need their states back.
        }
    }

    private Copy open(int number, boolean replace, List<Intake> opened) {
        Lane[] lanes = new Lane[tables.size()];
        for (int table = 0; table < lanes.length; table++) {
            Intake intake = Intake.open(tables.get(table).partition(number), replace, intakeScratch);
            opened.add(intake);
            lanes[table] = new Lane(tables.get(table), intake, digestScratch);
        }
        return new Copy(number, lanes, new PartitionGroup(tables, number));
    }

    /** Finds or creates the tables that a supplier describes. Creates none if one that exists does not match. */
    static List<RawTable> openTables(Catalog store, List<String> names, List<Map<String, String>> properties) {
        if (names.size() != properties.size()) {
            throw WireException.violation("the supplier describes " + properties.size() + " tables");
        }
        List<TableDefinition> definitions = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) {
            RawTable existing = store.find(names.get(i));
            definitions.add(
                    existing == null ? SuppliedTable.define(names.get(i), properties.get(i)) : existing.definition());
            SuppliedTable.checkMatch(definitions.get(i), properties.get(i));
            if (definitions.get(i).options().partitions()
                    != definitions.get(0).options().partitions()) {
                throw WireException.violation("the supplier's tables differ in their partition counts");
            }
        }
        List<RawTable> tables = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) {
            tables.add(store.findOrCreate(definitions.get(i), PartitionState.EVICTED));
            SuppliedTable.checkMatch(tables.get(i).definition(), properties.get(i)); // The host may have been first.
        }
        return tables;
    }

    List<RawTable> tables() {
        return tables;
    }

    Journal journal() {
        return tables.get(0).journal();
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
            unfinished.set(copy.partition, copy.stage != Copy.Stage.FINISHED);
        }
        return unfinished;
    }

    /** The partitions that the host took out of the transfer without owning them in every table. */
    BitSet withdrawnUnowned() {
        BitSet unowned = new BitSet();
        for (Copy copy : all) {
            unowned.set(copy.partition, copy.withdrawn && !copy.isOwned());
        }
        return unowned;
    }

    /** Notes that a supplier now has another store than it had, whose positions say nothing about the old one's. */
    void storeWasReplaced(long oldId, long newId) {
        for (Copy copy : all) {
            for (Lane lane : copy.lanes) {
                if (lane.followedStore == oldId || lane.successorStore == oldId) {
                    lane.successorStore = newId;
                }
            }
        }
    }

    /** Lets go of every partition, for good. */
    void abandon() {
        for (Copy copy : all) {
            copy.abandon();
        }
        SPARE_SCRATCH.keep(intakeScratch);
    }
}
