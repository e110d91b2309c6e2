package dev.shardleaf.rebalance.internal.demand;

import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.transfer.MismatchException;
import dev.shardleaf.internal.transfer.Sketch;
import dev.shardleaf.rebalance.internal.wire.FrameReader;
import dev.shardleaf.rebalance.internal.wire.SectionKind;
import dev.shardleaf.rebalance.internal.wire.Sections;
import dev.shardleaf.rebalance.internal.wire.WireException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Checks the whole of a supply frame before any of it is applied: that sections come in a valid order, that a tree's scanned
 * keys ascend, and that every key belongs where it is sent. It keeps its own record of one session's stream, and is of
 * no use once it has thrown.
 */
final class SupplyChecker {
    private enum Phase {
        SILENT,
        DEMANDED,
        DEMANDED_AND_HELD,
        SCANNING,
        PATCHING,
        ENDED,
        SEALING
    }

    private final Copies copies;

    private final Phase[] phases;
    private final byte[] @Nullable [] lastKeys;

    SupplyChecker(Copies copies) {
        this.copies = copies;
        phases = new Phase[copies.partitionCount() * copies.tables().size()];
        lastKeys = new byte[phases.length][];
        Arrays.fill(phases, Phase.SILENT);
    }

    void expectCopy(int table, int partition, boolean held) {
        lastKeys[index(table, partition)] = null;
        phases[index(table, partition)] = held ? Phase.DEMANDED_AND_HELD : Phase.DEMANDED;
    }

    void expectSeal(int table, int partition) {
        phases[index(table, partition)] = Phase.SEALING;
    }

    private int index(int table, int partition) {
        return table * copies.partitionCount() + partition;
    }

    /** Returns the bytes of the scanned rows' keys and values. */
    long check(FrameReader frame) {
        long payloadBytes = 0;
        for (Sections section = frame.sections(); section.next(); ) {
            if (section.kind() == SectionKind.SYNCED) {
                require(section.rowCount() == 0, section);
            } else if (section.kind() == SectionKind.PROPERTIES) {
                require(section.table() < copies.tables().size(), section);
            } else {
                TableCopy tableCopy = copies.of(section).tableCopies[section.table()];
                int index = index(section.table(), section.partition());
                phases[index] = after(phases[index], section);
                payloadBytes += checkRows(section, frame.rows(), tableCopy, index);
            }
        }
        frame.fields().rewind();
        return payloadBytes;
    }

    private static Phase after(Phase phase, Sections section) {
        boolean demanded = phase == Phase.DEMANDED || phase == Phase.DEMANDED_AND_HELD;
        return switch (section.kind()) {
            case BEGIN -> onlyIf(demanded, Phase.SCANNING, section);
            case COMPARE ->
                onlyIf(
                        phase == Phase.DEMANDED_AND_HELD && section.cells() > 0 && section.cells() <= Sketch.MAX_CELLS,
                        phase,
                        section);
            case LINEAGE, FAILED -> onlyIf(phase != Phase.SILENT, phase, section);
            case RELEASED -> phase;
            case PATCH -> onlyIf(phase == Phase.DEMANDED_AND_HELD, Phase.PATCHING, section);
            case ROWS -> onlyIf(phase == Phase.SCANNING, phase, section);
            case CHANGES, CLEAR, COMMIT_BEGIN, COMMIT_END -> onlyIf(phase != Phase.SILENT && !demanded, phase, section);
            case END -> onlyIf(phase == Phase.SCANNING || phase == Phase.PATCHING, Phase.ENDED, section);
            case SEALED -> onlyIf(phase == Phase.SEALING, Phase.ENDED, section);
            default -> throw section.unexpected();
        };
    }

    private static Phase onlyIf(boolean allowed, Phase next, Sections section) {
        require(allowed, section);
        return next;
    }

    private static void require(boolean allowed, Sections section) {
        if (!allowed) {
            throw section.unexpected();
        }
    }

    private long checkRows(Sections section, RowList rows, TableCopy tableCopy, int index) {
        SectionKind kind = section.kind();
        if (kind != SectionKind.ROWS && kind != SectionKind.CHANGES) {
            require(section.rowCount() == 0, section);
            if (kind == SectionKind.LINEAGE) {
                section.lineage();
            }
            return 0;
        }
        try {
            if (kind == SectionKind.CHANGES) {
                tableCopy.table.checkChanges(section.partition(), rows, section.firstRow(), section.endRow());
                return 0;
            }
            require(section.rowCount() > 0, section);
            byte[] lastKey = lastKeys[index];
            lastKeys[index] = rows.key(section.endRow() - 1);
            return tableCopy.table.checkScan(section.partition(), rows, section.firstRow(), section.endRow(), lastKey);
        } catch (MismatchException e) {
            throw WireException.violation(e.reason());
        }
    }
}
