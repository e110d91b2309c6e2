package dev.shardleaf.rebalance.internal.demand;

import static java.util.Objects.requireNonNull;

import dev.shardleaf.internal.transfer.RunningSummary;
import dev.shardleaf.internal.transfer.Sketch;
import dev.shardleaf.rebalance.internal.wire.SectionKind;
import dev.shardleaf.rebalance.internal.wire.Sections;
import java.util.ArrayDeque;
import java.util.Arrays;

/** Makes the sketches that a supplier asks for, of the rows that are held, and sends them. */
final class Sketcher {
    private final Copies copies;
    private final Requests requests;
    private final ArrayDeque<Copy> asked = new ArrayDeque<>();

    Sketcher(Copies copies, Requests requests) {
        this.copies = copies;
        this.requests = requests;
    }

    /** Takes a COMPARE. */
    void start(Copy copy, Sections section) {
        TableCopy tableCopy = copy.tableCopies[section.table()];
        if (tableCopy.sketch != null) {
            throw section.unexpected();
        }
        Sketch sketch = new Sketch(section.hash(), (int) section.cells());
        tableCopy.sketch = tableCopy.intake.summarise(sketch, copies.summaryScratch);
        if (copy.tableArrived()) {
            asked.addLast(copy);
        }
    }

    /** Sketches a few more slices, and returns whether there is more to do. */
    boolean step() {
        for (int slices = 0; slices < RunningSummary.SLICES_PER_MESSAGE && !asked.isEmpty(); slices++) {
            if (asked.getFirst().phase != Copy.Phase.DEMANDED) {
                asked.removeFirst();
            } else if (advance(asked.getFirst())) {
                send(asked.removeFirst());
            }
        }
        return !asked.isEmpty();
    }

    private static boolean advance(Copy copy) {
        for (TableCopy each : copy.tableCopies) {
            if (!requireNonNull(each.sketch).advance()) {
                return false;
            }
        }
        return true;
    }

    private void send(Copy copy) {
        for (int table = 0; table < copy.tableCopies.length; table++) {
            RunningSummary<Sketch> sketch = requireNonNull(copy.tableCopies[table].sketch);
            int index = table;
            copy.tableCopies[table].intake.offerRows(() -> {
                if (sketch.isTrue()) { // Without it, the supplier sends a copy.
                    add(index, copy.partition, sketch.get().toWords());
                }
            });
        }
        copy.stopSummaries();
        requests.add(SectionKind.SKETCHED, 0, copy.partition);
    }

    private void add(int table, int partition, long[] words) {
        for (int from = 0; from < words.length; from += Sections.MAX_VALUES) {
            long[] part = Arrays.copyOfRange(words, from, Math.min(words.length, from + Sections.MAX_VALUES));
            requests.add(SectionKind.SKETCH, table, partition).values(part);
        }
    }
}
