package dev.shardleaf.internal.transfer;

import dev.shardleaf.Change;
import dev.shardleaf.ShardleafException;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.changes.ChangeHook;
import dev.shardleaf.internal.lineage.Lineage;
import dev.shardleaf.internal.lineage.Stand;
import dev.shardleaf.internal.partition.LocalPartition;
import java.nio.ByteBuffer;
import java.util.Set;

/**
 * The supplying end of one partition: a scan, and the changes to keys that the scan has passed. A change to any other
 * key is left for the scan to find. One thread scans and watches, within {@link OutletGroup#exclusively}.
 */
public final class Outlet {
    public final CopyCursor cursor;

    final LocalPartition partition;
    private final int table;
    private final ChangeSink sink;
    private final CopyCursor.Scratch scratch;
    private final Hook hook = new Hook();
    private boolean watching;
    private volatile boolean sealed;
    private volatile boolean closed;

    Outlet(int table, LocalPartition partition, ChangeSink sink, CopyCursor.Scratch scratch) {
        this.table = table;
        this.partition = partition;
        this.sink = sink;
        cursor = new CopyCursor(partition, scratch);
        this.scratch = scratch;
    }

    public Stand stand() {
        return partition.stand();
    }

    /** Returns how many rows the partition stores, expired or not. */
    public long size() {
        return partition.size();
    }

    /** Returns about how long the rows are. */
    public long rowBytes() {
        return partition.holding().data().heap.rowBytes();
    }

    /** Gives the rows a lineage before they leave, and stops their owner if the demander's copy shows a later term. */
    public void meet(Stand held) {
        partition.share(held.lineage());
        if (held.outranks(partition.stand())) {
            partition.locks.exclusively(partition::depose);
        }
    }

    /** Throws {@link ShardleafException} unless the partition has all its rows, and a copy that stands here may give way to them. */
    public void checkSupplies(Stand held) {
        partition.checkComplete();
        String objection = held.objectionTo(partition.stand());
        if (objection != null) {
            throw partition.refusal("keeps its rows here, because the supplier's history " + objection
                    + ". Pull from a newer copy or, to go back on purpose, drop() this one first.");
        }
    }

    public <S extends RowSummary> RunningSummary<S> summarise(S summary) {
        return new RunningSummary<>(partition, summary, scratch);
    }

    /** Appends each key's row, or its removal, and returns false as soon as they are more than so many bytes. Writers must be kept out. */
    public boolean readRows(Set<ByteBuffer> keys, RowBuffer out, long maxBytes) {
        RowFinder finder = new RowFinder(partition.holding().data());
        RowBuffer wanted = new RowBuffer();
        for (ByteBuffer key : keys) {
            byte[] bytes = new byte[key.limit()];
            key.get(0, bytes);
            wanted.clear();
            finder.read(wanted.remove(bytes), 0, out);
            if (out.bytes() > maxBytes) {
                return false;
            }
        }
        return true;
    }

    /** Returns a bound on the ids that were generated for the partition. */
    public long idBound() {
        return partition.usedIds().bound();
    }

    /** Sends later changes to the sink. No writer may get in between the scan's first slice and this call. */
    public void watch() {
        if (!watching) {
            hook.position = partition.position();
            hook.lineage = partition.lineage();
            partition.watch(hook);
            watching = true;
        }
    }

    /** Returns whether the sink gets no more changes, after a close or a loss. */
    public boolean isClosed() {
        return closed;
    }

    void seal(long transferId, long digest) {
        partition.seal(transferId);
        sealed = true;
        sink.sealed(table, partition.number(), partition.position(), partition.size(), digest);
    }

    void unseal(long transferId) {
        sealed = false;

        partition.checkComplete();
        partition.unseal(transferId);
    }

    void close() {
        closed = true;

        if (watching) {
            partition.unwatch(hook);
            watching = false;
        }
    }

    private final class Hook implements ChangeHook {
        private long position;
        private Lineage lineage = Lineage.NONE;

        @Override
        public void changed(RowList before, RowList after, Change.Cause cause) {
            countChange();
            if (cursor.hasPassed(after, 0)) {
                synchronized (sink) {
                    if (!closed) {
                        sink.changed(table, partition.number(), position, after, 0);
                    }
                }
            }
        }

        @Override
        public void cleared() {
            countChange();
            tell(() -> sink.cleared(table, partition.number(), position));
        }

        /** A backup does not count its own changes: it takes its source's position, in {@link #reached}. */
        private void countChange() {
            if (!partition.isReceiving()) {
                position++;
            }
        }

        @Override
        public void reached(long newPosition) {
            position = newPosition;
            synchronized (sink) {
                if (!closed) {
                    if (lineage != partition.lineage()) {
                        lineage = partition.lineage();
                        sink.branched(table, partition.number(), lineage);
                    }
                    sink.reached(table, partition.number(), position);
                }
            }
        }

        @Override
        public void idsUsed(long bound) {
            tell(() -> sink.idsUsed(table, partition.number(), position, bound));
        }

        @Override
        public void redefined() {
            tell(sink::redefined);
        }

        @Override
        public void commitBegins(long id) {
            tell(() -> sink.commitBegins(table, partition.number(), id));
        }

        @Override
        public void commitEnds() {
            tell(() -> sink.commitEnds(table, partition.number()));
        }

        @Override
        public void lost(Throwable cause) {
            // A host may drop a partition that it has handed off before the demander releases it.
            if (!sealed
                    && cause instanceof ShardleafException
                    && partition.table().isOpen()) {
                tell(() -> sink.failed(partition.number(), "On the supplier: " + cause.getMessage()));
            } else if (!sealed) {
                tell(() -> sink.lost(cause));
            }
            closed = true;
        }

        private void tell(Runnable news) {
            synchronized (sink) {
                if (!closed) {
                    news.run();
                }
            }
        }
    }
}
