package dev.shardleaf.internal.write;

import dev.shardleaf.core.internal.alert.Damage;
import dev.shardleaf.core.internal.index.EntryUpdater;
import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.index.IndexAccess;
import dev.shardleaf.core.internal.index.IndexScratch;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.SortedRows;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.freelist.internal.RowWriter;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.PartitionData;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.versions.Generation;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One table's part of an {@link AtomicWrite}. It goes over the sorted rows twice: first to do what needs pages, and then as
 * an ordinary write that needs none. Reusable, for one thread at a time.
 */
final class TableCommit extends EntryWrite {
    private enum Fate {
        UNCHANGED,
        /** The key is new, and has its entry on probation. */
        INSERTED,
        /** The key's row is to be overwritten where it is, which needs no second look at the index. */
        IN_PLACE,
        /** The key's row is to be removed, or replaced by the one that was prepared. */
        CHANGED
    }

    private static final RowBuffer NO_ROWS = new RowBuffer();

    private final IndexScratch indexes;
    private final Lookahead lookahead;
    private final SortedRows sorted = new SortedRows();
    private final Shares shares = new Shares();
    private final Preparer preparer = new Preparer();
    private RowBuffer batch = NO_ROWS;
    private int[] partitionNumbers = {};
    private Fate[] fates = {};

    /** For each row, the link that was created for it, or that it is to overwrite. */
    private long[] links = {};

    private boolean preparing;
    private boolean changesAny;

    @SuppressWarnings("NullAway.Init") // Set by the sort.
    private RawTable table;

    TableCommit() {
        this(new IndexScratch());
    }

    private TableCommit(IndexScratch indexes) {
        super(indexes);
        this.indexes = indexes;
        this.lookahead = new Lookahead(indexes);
    }

    RawTable table() {
        return table;
    }

    void sort(RawTable target, RowBuffer unsorted) {
        table = target;
        batch = unsorted;
        if (partitionNumbers.length < batch.size()) {
            int capacity = Math.max(batch.size(), 2 * links.length);
            fates = new Fate[capacity];
            links = new long[capacity];
            partitionNumbers = new int[capacity];
        }
        table.placer().partitionsOf(batch, partitionNumbers);
        sorted.sort(batch, partitionNumbers, table.order());
        shares.cut(table, sorted, partitionNumbers);
    }

    long journalBytes() {
        return table.journalBytes(batch.bytes(), batch.size());
    }

    boolean onlyRemoves() {
        return batch.areRemovals(0, batch.size());
    }

    /** Tells the eviction policy of the keys, unless they come from a transfer. */
    void noteWrites() {
        if (shares.partition(0).evicts()) {
            table.eviction().noteWrites(table, batch, true);
        }
    }

    /** Shuts the writers out of each partition, and adds it to {@code held}. */
    void hold(List<LocalPartition> held) {
        for (int share = 0; share < shares.size(); share++) {
            LocalPartition partition = shares.partition(share);
            held.add(partition);
            partition.locks.shut();
        }
        table.checkOpen();
    }

    void check(AtomicWrite.Terms terms) {
        for (int share = 0; share < shares.size(); share++) {
            terms.check(shares.partition(share), sorted.distinct(), shares.from(share), shares.to(share));
        }
    }

    /** Creates the rows that cannot go in place, and inserts the new keys. If this throws, call {@link #takeBack}. */
    void prepare(AtomicWrite.Terms terms) {
        int size = sorted.distinct().size();
        Arrays.fill(fates, 0, size, Fate.UNCHANGED);
        Arrays.fill(links, 0, size, Link.NONE);
        changesAny = false;
        preparing = true;
        preparer.terms = terms;
        try {
            begin(sorted.distinct(), 0, size);
            writeShares(true);
        } finally {
            preparer.rowWriter.end();
            preparer.terms = null;
        }
    }

    /** Undoes all or part of {@link #prepare}. Removing needs no page. */
    void takeBack() {
        for (int share = 0; share < shares.size(); share++) {
            LocalPartition partition = shares.partition(share);
            PartitionData data = partition.holding().data();
            if (partition.probation.isOn()) {
                indexes.of(data.index)
                        .update(
                                data.index,
                                sorted.distinct(),
                                shares.from(share),
                                shares.to(share),
                                new Remover(),
                                false);
            }
            for (int row = shares.from(share); row < shares.to(share); row++) {
                if (links[row] != Link.NONE && fates[row] != Fate.IN_PLACE) {
                    data.heap.remove(links[row]);
                }
            }
        }
    }

    /** Lets snapshots note that the new keys were absent, which is in time while no reader trusts them, and then lets readers go on. */
    void endProbation() {
        for (int share = 0; share < shares.size(); share++) {
            LocalPartition partition = shares.partition(share);
            Generation generation = partition.holding().data().generation;
            if (partition.probation.isOn() && generation.isSeen()) {
                for (int row = shares.from(share); row < shares.to(share); row++) {
                    if (fates[row] == Fate.INSERTED) {
                        generation.beforeChange(Link.NONE, rows, row);
                    }
                }
            }
            partition.endProbation(true);
        }
    }

    void apply() {
        preparing = false;
        writeShares(changesAny && rows.size() > 1);
    }

    void record(AtomicWrite.Terms terms) {
        for (int share = 0; share < shares.size(); share++) {
            LocalPartition partition = shares.partition(share);
            record(partition, shares.from(share), shares.to(share), terms.positionOf(partition));
            terms.recorded(partition);
        }
    }

    /** Lets go of the rows. */
    void clear() {
        batch = NO_ROWS;
        sorted.clear();
    }

    private void writeShares(boolean lookingAhead) {
        int lookedAt = 0;
        for (int share = 0; share < shares.size(); share++) {
            LocalPartition partition = shares.partition(share);
            int end = shares.to(share);
            if (preparing) {
                preparer.enter(partition, shares.from(share), end);
            }
            for (int from = shares.from(share), to; from < end; from = to) {
                if (from == lookedAt) {
                    lookedAt = lookingAhead ? lookahead.advance(rows, shares, share, from) : end;
                }
                to = Math.min(lookedAt, end);
                write(partition, from, to, lookingAhead ? lookahead : null);
            }
        }
    }

    @Override
    boolean createsAhead(int row, boolean looksAbsent) {
        return false;
    }

    @Override
    void update(IndexAccess access, Index index, int from, int to, boolean probed) {
        if (preparing) {
            access.update(index, rows, from, to, preparer, probed);
            return;
        }
        boolean changes = false;
        for (int row = from; row < to; row++) {
            changes |= fates[row] == Fate.CHANGED;
            if (fates[row] == Fate.INSERTED) {
                settle(row, Link.NONE, links[row], true);
            } else if (fates[row] == Fate.IN_PLACE) {
                Damage.check(
                        store(row, links[row], rows, row) == links[row], "a row does not fit its place", links[row]);
            }
        }
        if (changes) {
            access.update(index, rows, from, to, this, probed);
        }
    }

    @Override
    public long decide(int row, long current) {
        if (fates[row] != Fate.CHANGED) {
            return current;
        }
        beforeChange(current, rows, row);
        return links[row];
    }

    /** The first pass. */
    @SuppressWarnings("NullAway.Init") // Set for the length of a share.
    private final class Preparer implements EntryUpdater {
        final RowWriter rowWriter = new RowWriter();
        AtomicWrite.@Nullable Terms terms;
        LocalPartition partition;
        RowHeap heap;
        int from;
        int to;
        int inserts;

        void enter(LocalPartition target, int shareFrom, int shareTo) {
            partition = target;
            heap = target.holding().data().heap;
            from = shareFrom;
            to = shareTo;
            inserts = 0;
            rowWriter.end();
            rowWriter.begin(heap, true);
        }

        @Override
        public void preview(long[] current, int first, int end) {
            TableCommit.this.preview(current, first, end);
        }

        @Override
        public long decide(int row, long current) {
            boolean removal = rows.isRemoval(row);
            if ((removal && current == Link.NONE)
                    || !Objects.requireNonNull(terms).admits(partition, rows, row)) {
                return current;
            }
            if (current == Link.NONE) {
                partition.probation.begin();
                long laterInserts = (long) ++inserts * (to - row - 1) / (row + 1 - from);
                rowWriter.insertDataRows(rows, row, row + 1, links, laterInserts);
                return links[row];
            }
            findsExpired(row, current); // Now, because the clock may throw.
            if (!removal && heap.fitsInPlace(current, rows.rowBytes(row))) {
                links[row] = current;
                fates[row] = Fate.IN_PLACE;
                return current;
            }
            links[row] = removal ? Link.NONE : heap.insertDataRow(rows, row, current);
            fates[row] = Fate.CHANGED;
            changesAny = true;
            return current;
        }

        @Override
        public void settle(int row, long previous, long decided, boolean applied) {
            if (applied && previous != decided) {
                fates[row] = Fate.INSERTED;
            }
        }
    }

    private final class Remover implements EntryUpdater {
        @Override
        public long decide(int row, long current) {
            return fates[row] == Fate.INSERTED ? Link.NONE : current;
        }

        @Override
        public void settle(int row, long previous, long decided, boolean applied) {}
    }
}
