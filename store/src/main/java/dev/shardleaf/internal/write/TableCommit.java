package dev.shardleaf.internal.write;

import dev.shardleaf.core.internal.alert.Damage;
import dev.shardleaf.core.internal.index.EntryUpdater;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.freelist.internal.RowWriter;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.PartitionData;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.partition.SortedBatch;
import dev.shardleaf.internal.versions.Generation;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One table's part of an {@link AtomicWrite}. It goes over the sorted rows twice: first to do all that needs pages, in a way that can be
 * taken back, and then through the {@link PartitionWriter}, which by then needs none. Reusable, for one thread at a time.
 */
final class TableCommit implements EntryUpdater {
    private enum Fate {
        UNCHANGED,
        /** The key is new, and has its entry on probation. */
        INSERTED,
        /** The key's row is to be overwritten where it is, which needs no second look at the index. */
        IN_PLACE,
        /** The key's row is to be removed, or replaced by the one that was created for it. */
        CHANGED
    }

    final SortedBatch batch = new SortedBatch();

    private final Replacer replacer = new Replacer();

    // These are made by the first prepare, so that a commit that waits for its partitions holds little heap.
    @SuppressWarnings("NullAway.Init")
    private PartitionWriter writer;

    @SuppressWarnings("NullAway.Init")
    private RowWriter rowWriter;

    private Fate[] fates = {};

    /** For each row, the link that was created for it, or that it is to overwrite. */
    private long[] links = {};

    // The first pass.
    private AtomicWrite.@Nullable Terms terms;
    private int section;
    private int inserts;

    void sort(RawTable table, RowBuffer rows) {
        batch.sort(table, rows);
        if (links.length < rows.size()) {
            fates = new Fate[Math.max(rows.size(), 2 * links.length)];
            links = new long[fates.length];
        }
    }

    /** Creates the rows that cannot go in place, and inserts the new keys. If this throws, call {@link #takeBack}. */
    void prepare(AtomicWrite.Terms newTerms) {
        RowList rows = batch.rows();
        Arrays.fill(fates, 0, rows.size(), Fate.UNCHANGED);
        Arrays.fill(links, 0, rows.size(), Link.NONE);
        if (writer == null) {
            rowWriter = new RowWriter();
            writer = new PartitionWriter();
        }
        writer.begin(rows, 0, rows.size());
        terms = newTerms;
        try {
            for (section = 0; section < batch.sections(); section++) {
                PartitionData data = batch.partition(section).holding().data();
                writer.enter(batch.partition(section));
                inserts = 0;
                rowWriter.begin(data.heap, true);
                writer.indexes
                        .of(data.index)
                        .invokeAll(batch, rows, batch.from(section), batch.to(section), rows.size(), section > 0, this);
                rowWriter.end();
            }
        } finally {
            rowWriter.end();
            terms = null;
        }
    }

    @Override
    public void preview(long[] current, int from, int to) {
        writer.entries.preview(current, from, to);
    }

    @Override
    public void preview(long link) {
        writer.entries.preview(link);
    }

    @Override
    public long decide(int row, long current) {
        RowList rows = batch.rows();
        LocalPartition partition = batch.partition(section);
        RowHeap heap = partition.holding().data().heap;
        boolean removal = rows.isRemoval(row);
        batch.table().misses().overtake(rows, row);
        if ((removal && current == Link.NONE) || !Objects.requireNonNull(terms).admits(partition, rows, row)) {
            return current;
        }
        if (current == Link.NONE) {
            partition.beginProbation();
            long laterInserts = (long) ++inserts * (batch.to(section) - row - 1) / (row + 1 - batch.from(section));
            rowWriter.insertDataRows(rows, row, row + 1, links, laterInserts);
            return links[row];
        }
        writer.entries.look(row, current); // Now, because the clock may throw.
        boolean inPlace = !removal && heap.fitsInPlace(current, rows.rowBytes(row));
        links[row] = inPlace ? current : removal ? Link.NONE : heap.insertDataRow(rows, row, current);
        fates[row] = inPlace ? Fate.IN_PLACE : Fate.CHANGED;
        return current;
    }

    @Override
    public void settle(int row, long previous, long decided, boolean applied) {
        if (applied && previous != decided) {
            fates[row] = Fate.INSERTED;
        }
    }

    /** Undoes all or part of {@link #prepare}. Removing needs no page. */
    void takeBack() {
        EntryUpdater remover = (row, current) -> fates[row] == Fate.INSERTED ? Link.NONE : current;
        for (int i = 0; i < batch.sections(); i++) {
            PartitionData data = batch.partition(i).holding().data();
            if (batch.partition(i).probation.isOn()) {
                writer.indexes.of(data.index).invokeAll(data.index, batch.rows(), batch.from(i), batch.to(i), remover);
            }
            for (int row = batch.from(i); row < batch.to(i); row++) {
                if (links[row] != Link.NONE && fates[row] != Fate.IN_PLACE) {
                    data.heap.remove(links[row]);
                }
            }
        }
    }

    /** Lets snapshots note that the new keys were absent, which is in time while no reader trusts them, and then lets readers go on. */
    void endProbation() {
        for (int i = 0; i < batch.sections(); i++) {
            LocalPartition partition = batch.partition(i);
            Generation generation = partition.holding().data().generation;
            for (int row = batch.from(i); generation.isSeen() && row < batch.to(i); row++) {
                if (fates[row] == Fate.INSERTED) {
                    generation.beforeChange(Link.NONE, batch.rows(), row);
                }
            }
            partition.endProbation(true);
        }
    }

    /** The second pass. */
    void apply() {
        EntrySetter entries = writer.entries;
        for (int i = 0; i < batch.sections(); i++) {
            LocalPartition partition = batch.partition(i);
            writer.enter(partition);
            boolean changesEntries = false;
            for (int row = batch.from(i); row < batch.to(i); row++) {
                if (fates[row] == Fate.INSERTED) {
                    entries.settle(row, Link.NONE, links[row], true);
                } else if (fates[row] == Fate.IN_PLACE) {
                    long link = entries.store(row, links[row], batch.rows(), row);
                    Damage.check(link == links[row], "a row does not fit its place", link);
                } else if (fates[row] == Fate.CHANGED) {
                    writer.creator.hold(row, links[row]);
                    changesEntries = true;
                }
            }
            if (changesEntries) {
                PartitionData data = partition.holding().data();
                writer.indexes.of(data.index).invokeAll(data.index, batch.rows(), batch.from(i), batch.to(i), replacer);
            }
            entries.count();
        }
    }

    void record(AtomicWrite.Terms commitTerms) {
        for (int i = 0; i < batch.sections(); i++) {
            LocalPartition partition = batch.partition(i);
            writer.record(partition, batch.from(i), batch.to(i), commitTerms.positionOf(partition));
            commitTerms.recorded(partition);
        }
    }

    /** Gives the changed keys the rows that were created for them. */
    private final class Replacer implements EntryUpdater {
        @Override
        public long decide(int row, long current) {
            return fates[row] == Fate.CHANGED ? writer.entries.store(row, current, batch.rows(), row) : current;
        }

        @Override
        public void settle(int row, long previous, long decided, boolean applied) {
            writer.entries.settle(row, previous, decided, applied);
        }
    }
}
