package dev.shardleaf.rebalance.internal.supply;

import dev.shardleaf.internal.transfer.RunningSummary;
import dev.shardleaf.internal.transfer.Sketch;
import dev.shardleaf.rebalance.internal.supply.SourcePartition.Phase;
import java.util.ArrayDeque;
import java.util.Iterator;

/** Compares the partitions that a demander holds, a few at a time, and patches them. One that differs too much goes to the {@link Scanner}. */
final class Patcher {
    /** Enough for neither side to wait for the other. */
    private static final int MAX_STARTED = 4 * RunningSummary.SLICES_PER_MESSAGE;

    private final Scanner scanner;
    private final ArrayDeque<SourcePartition> waiting = new ArrayDeque<>();
    private final ArrayDeque<SourcePartition> started = new ArrayDeque<>();

    Patcher(Scanner scanner) {
        this.scanner = scanner;
    }

    /** Takes a partition that was demanded. */
    void demand(SourcePartition source) {
        if (source.phase() == Phase.COMPARING) {
            waiting.addLast(source);
        } else if (source.phase() == Phase.COPYING) {
            scanner.demand(source);
        }
    }

    /** Sketches one slice or queues one patch, and returns whether it did. The outbox must have room for a patch. */
    boolean step() {

        for (Iterator<SourcePartition> each = started.iterator(); each.hasNext(); ) {
            SourcePartition source = each.next();
            if (source.phase() == Phase.COMPARING && source.stepComparison()) {
                if (!source.isBeingCompared()) {
                    each.remove();
                    demand(source);
                }
                return true;
            }
        }
        return false;
    }

    /** Asks the demander for more sketches, and returns whether it did. The outbox must not be backed up. */
    boolean startMore() {
        started.removeIf(source -> source.phase() != Phase.COMPARING);
        int before = started.size();
        for (long cells = cellsInUse();
                !waiting.isEmpty() && started.size() < MAX_STARTED && cells < Sketch.MAX_CELLS / 4; ) {
            SourcePartition next = waiting.removeFirst();
            if (next.phase() == Phase.COMPARING) {
                next.startComparison();
                started.addLast(next);
                cells += next.cells();
            }
        }
        return started.size() > before;
    }

    private long cellsInUse() {
        long cells = 0;
        for (SourcePartition source : started) {
            cells += source.cells();
        }
        return cells;
    }
}
