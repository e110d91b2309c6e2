package dev.shardleaf.internal.snapshot;

import dev.shardleaf.btree.internal.KeyRange;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.read.RowStream;
import dev.shardleaf.internal.versions.KeyWindow;

/** Scans a transaction's snapshot with its writes laid over it: those that it had made when the scan began. */
public final class TransactionScan extends RowStream {
    private final OpenSnapshot snapshot;
    private final SnapshotScan stored;
    private final KeyWindow order;
    private final RowList written;
    private int writtenLeft;

    /** Whether the snapshot's scan is on a row that has yet to be returned. */
    private boolean storedWaits;

    public TransactionScan(OpenSnapshot snapshot, RawTable table, KeyRange range, WriteSet writes) {
        this.snapshot = snapshot;
        this.stored = new SnapshotScan(snapshot, table, range);
        this.order = new KeyWindow(table.order(), range);
        this.written = writes.sortedCopy(range, table.order());
        this.writtenLeft = written.size();
    }

    @Override
    public boolean next() {
        checkOpen();
        while (true) {
            storedWaits = storedWaits || stored.next();
            int own = order.isDescending() ? writtenLeft - 1 : written.size() - writtenLeft;
            int first =
                    writtenLeft == 0 ? 1 : storedWaits ? order.compare(written, own, stored.rows(), stored.row()) : -1;
            if (first > 0) {
                boolean found = storedWaits;
                storedWaits = false;
                moveTo(stored.rows(), stored.row());
                return found;
            }
            writtenLeft--;
            storedWaits &= first < 0;
            if (snapshot.shows(written, own)) {
                moveTo(written, own);
                return true;
            }
        }
    }

    @Override
    public void checkOpen() {
        snapshot.checkOpen();
    }
}
