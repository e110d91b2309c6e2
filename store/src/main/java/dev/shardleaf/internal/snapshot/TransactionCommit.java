package dev.shardleaf.internal.snapshot;

import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.versions.Generation;
import dev.shardleaf.internal.versions.HistoryReader;
import dev.shardleaf.internal.versions.Snapshots;
import dev.shardleaf.internal.write.AtomicWrite;
import java.util.Map;

/** The terms of a transaction's commit: its partitions are owned, and none of its keys was written since its snapshot. */
public final class TransactionCommit implements AtomicWrite.Terms {
    /** Says which key lost. It is turned into the user's exception once no lock is held, since that runs a codec. */
    public static final class Conflict extends RuntimeException {
        private static final long serialVersionUID = 1;

        public final transient RawTable table;

        /** Holds the key, as its only row. */
        public final transient RowBuffer key = new RowBuffer();

        private Conflict(String what, RawTable table, RowList rows, int row) {
            super(what, null, false, false);
            this.table = table;
            key.addRemoval(rows, row);
        }
    }

    private final OpenSnapshot view;
    private final HistoryReader reader;
    private boolean evictsForItself;

    private TransactionCommit(OpenSnapshot view, HistoryReader reader) {
        this.view = view;
        this.reader = reader;
    }

    /** Writes all of the rows or none, and returns when they are as safe as the store promises. */
    public static void run(OpenSnapshot view, Map<RawTable, WriteSet> writes) {
        Snapshots snapshots = view.catalog().snapshots();
        writes.keySet().forEach(RawTable::paceForListeners);
        try (AtomicWrite write = AtomicWrite.borrow();
                HistoryReader reader = HistoryReader.borrow()) {
            writes.forEach((table, set) -> write.add(table, set.rows()));
            write.run(new TransactionCommit(view, reader));
        } catch (Conflict conflict) {
            snapshots.countConflict();
            throw conflict;
        }
        snapshots.countCommit();
        if (!writes.isEmpty()) {
            view.catalog().journal().acknowledge();
        }
    }

    @Override
    public void check(LocalPartition partition, RowList rows, int from, int to) {
        partition.checkOwning("written by a transaction");
        view.checkOpen();
        if (!partition.timeline().isUnbrokenSince(view.viewpoint())) {
            throw new Conflict(
                    "is in a partition that was cleared, dropped or received", partition.table(), rows, from);
        }
        Generation generation = view.rowsOf(partition);
        for (int row = from; row < to; row++) {
            if (reader.hasChanged(view.viewpoint(), generation, rows, row)) {
                throw new Conflict("was written by someone else", partition.table(), rows, row);
            }
            if (!evictsForItself && generation.mayHaveLost(view.viewpoint(), rows, row)) {
                throw new Conflict("may have been evicted", partition.table(), rows, row);
            }
        }
        view.checkOpen();
    }

    /** A commit must not conflict with its own evictions. */
    @Override
    public void makesRoom() {
        evictsForItself = true;
    }

    /** A transaction that runs by itself thus saves no old version at all. */
    @Override
    public void certain() {
        view.catalog().snapshots().retire(view.viewpoint());
    }

    @Override
    public void done() {
        view.viewpoint().closeInsideGate();
    }
}
