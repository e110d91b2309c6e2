package dev.shardleaf.internal.transfer;

import dev.shardleaf.Change;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.changes.ChangeHook;
import dev.shardleaf.internal.partition.LocalPartition;

/**
 * The supplying end of one partition: a scan, and the changes to keys that the scan has passed. A change to any other
 * key is left for the scan to find. One thread scans and watches, within {@link OutletGroup#exclusively}.
 */
public final class Outlet {
    public final CopyCursor cursor;
    public final RunningDigest digest;

    final LocalPartition partition;
    private final int table;
    private final ChangeSink sink;
    private final Hook hook = new Hook();
    private boolean watching;
    private volatile boolean sealed;
    private volatile boolean closed;

    Outlet(int table, LocalPartition partition, ChangeSink sink, CopyCursor.Scratch scratch) {
        this.table = table;
        this.partition = partition;
        this.sink = sink;
        cursor = new CopyCursor(partition, scratch);
        digest = new RunningDigest(partition, scratch);
    }

    public long position() {
        return partition.position();
    }

    /** Returns how many rows the partition stores, expired or not. */
    public long size() {
        return partition.size();
    }

    /** Throws unless the partition has all its rows, and so may be supplied. */
    public void checkComplete() {
        partition.checkComplete();
    }

    /** Returns a bound on the ids that were generated for the partition. */
    public long idBound() {
        return partition.usedIds().bound();
    }

    /** Sends later changes to the sink. No writer may get in between the scan's first slice and this call. */
    public void watch() {
        if (!watching) {
            hook.position = partition.position();
            partition.watch(hook);
            watching = true;
        }
    }

    /** Returns whether the sink gets no more changes, after a close or a loss. */
    public boolean isClosed() {
        return closed;
    }

    void seal(long transferId) {
        partition.seal(transferId);
        sealed = true;
        sink.sealed(table, partition.number(), partition.position(), partition.size(), digest.value());
    }

    void unseal(long transferId) {
        sealed = false;
        digest.stop();
        partition.checkComplete();
        partition.unseal(transferId);
    }

    void close() {
        closed = true;
        digest.stop();
        if (watching) {
            partition.unwatch(hook);
            watching = false;
        }
    }

    private final class Hook implements ChangeHook {
        private long position;

        @Override
        public void changed(RowList before, RowList after, Change.Cause cause) {
            countChange();
            if (cursor.hasPassed(after, 0)) {
                sink.changed(table, partition.number(), position, after);
            }
        }

        @Override
        public void cleared() {
            countChange();
            sink.cleared(table, partition.number(), position);
        }

        /** A backup does not count its own changes: it takes its source's position, in {@link #reached}. */
        private void countChange() {
            if (!partition.isReceiving()) {
                position++;
            }
        }

        @Override
        public void reached(long sourcePosition) {
            position = sourcePosition;
            sink.reached(table, partition.number(), position);
        }

        @Override
        public void idsUsed(long bound) {
            sink.idsUsed(table, partition.number(), position, bound);
        }

        @Override
        public void commitBegins(long id) {
            sink.commitBegins(table, partition.number(), id);
        }

        @Override
        public void commitEnds() {
            sink.commitEnds(table, partition.number());
        }

        @Override
        public void lost(Throwable cause) {
            closed = true;
            if (!sealed) { // A host may drop a partition that it has handed off before the demander releases it.
                sink.lost(cause);
            }
        }
    }
}
