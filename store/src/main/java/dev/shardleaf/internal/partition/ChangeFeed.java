package dev.shardleaf.internal.partition;

import dev.shardleaf.Change;
import dev.shardleaf.PartitionState;
import dev.shardleaf.ShardleafException;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.sync.Closures;
import dev.shardleaf.core.internal.sync.Threads;
import dev.shardleaf.internal.changes.Backpressure;
import dev.shardleaf.internal.changes.ChangeChunk;
import dev.shardleaf.internal.changes.ChangeHook;
import dev.shardleaf.internal.changes.ChangeQueue;
import dev.shardleaf.internal.threads.StoreThread;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** One listener's hooks in a table's partitions, its queue and its thread. Thread-safe. */
public final class ChangeFeed {
    /** Takes a feed's changes, on the feed's thread. */
    public interface Receiver {
        /** Takes one row of a chunk. If it throws, the change is missed, and the feed fails. */
        void receive(ChangeChunk chunk, int row);

        /** The feed has failed. This is the last call. */
        void lost(ShardleafException cause);
    }

    private static final RowList NO_ROW = new RowBuffer().remove(new byte[0]);

    private final RawTable table;
    private final Set<Change.Cause> causes;
    private final StoreThread thread;
    private final ChangeQueue queue;
    private final Backpressure backpressure;
    private final Queue<Hook> hooks = new ConcurrentLinkedQueue<>();

    private ChangeFeed(RawTable table, Set<Change.Cause> causes, Backpressure.Limits limits, Receiver receiver) {
        this.table = table;
        this.causes = causes;
        this.thread = new StoreThread("listener", () -> run(receiver));
        this.queue = new ChangeQueue(table.name(), limits.heapBytes(), thread);
        this.backpressure = new Backpressure(queue, limits, thread);
    }

    /** Starts the thread and attaches the hooks, for which it waits until the writes in progress have finished. */
    public static ChangeFeed start(
            RawTable table, Set<Change.Cause> causes, Backpressure.Limits limits, Receiver receiver) {
        Closures.refuseIfInside();
        ChangeFeed feed = new ChangeFeed(table, causes, limits, receiver);
        feed.thread.start();
        try {
            for (LocalPartition partition : table.listeners().add(feed)) {
                partition.locks.exclusively(() -> feed.attachTo(partition));
            }
            table.checkOpen();
            return feed;
        } catch (Throwable e) {
            feed.end(true);
            throw e;
        }
    }

    public void flush() {
        Closures.refuseIfInside();
        backpressure.flush();
        ShardleafException failure = queue.failure();
        if (failure != null) {
            throw new ShardleafException(String.valueOf(failure.getMessage()), failure);
        }
    }

    public void close() {
        Closures.refuseIfInside();
        end(Thread.currentThread() == thread);
        backpressure.flush();
        if (!queue.isAbandoned()) { // A listener that was given up may never return.
            Threads.join(thread);
        }
    }

    Backpressure backpressure() {
        return backpressure;
    }

    /** The caller keeps the partition's writers out. */
    void attachTo(LocalPartition partition) {
        Hook hook = new Hook(partition);
        partition.watchers.add(hook);
        hooks.add(hook);
        if (queue.hasEnded()) {
            partition.unwatch(hook);
        }
    }

    /** Takes no more changes, and waits for nothing. */
    void end(boolean abandon) {
        queue.end(abandon);
        for (Hook hook; (hook = hooks.poll()) != null; ) {
            hook.partition.unwatch(hook);
        }
    }

    private void run(Receiver receiver) {
        try {
            for (ChangeChunk chunk; (chunk = queue.take()) != null; backpressure.chunkHeard(chunk)) {
                for (int row = 0; row < chunk.rows().size() && !queue.isAbandoned(); row++) {
                    deliver(receiver, chunk, row);
                }
            }
            ShardleafException failure = queue.failure();
            if (failure != null) {
                backpressure.wakeWaiters();
                receiver.lost(failure);
            }
        } finally {
            end(false);
            table.listeners().remove(this);
        }
    }

    private void deliver(Receiver receiver, ChangeChunk chunk, int row) {
        try {
            receiver.receive(chunk, row);
            backpressure.rowHeard();
        } catch (Throwable e) {
            queue.fail("a change could not be delivered", e);
        }
    }

    private final class Hook implements ChangeHook {
        private final LocalPartition partition;

        Hook(LocalPartition partition) {
            this.partition = partition;
        }

        @Override
        public void changed(RowList before, RowList after, Change.Cause cause) {
            if (!partition.holding().isReadable()) {
                return;
            }
            boolean replaced = !after.isRemoval(0) && cause == Change.Cause.REMOVED;
            if (before.size() > 0 && !replaced && causes.contains(cause)) {
                add(kindOf(cause), null, before);
            }
            if (!after.isRemoval(0) && causes.contains(Change.Cause.PUT)) {
                add(ChangeChunk.Kind.PUT, replaced && before.size() > 0 ? before : null, after);
            }
        }

        @Override
        public void cleared() {
            if (partition.holding().isReadable()) {
                add(ChangeChunk.Kind.CLEARED, null, NO_ROW);
            }
        }

        @Override
        public void became(PartitionState old, PartitionState state) {
            if (state == PartitionState.EVICTED) {
                add(ChangeChunk.Kind.CLEARED, null, NO_ROW);
            } else if (old == PartitionState.MOVING) {
                add(ChangeChunk.Kind.RECEIVED, null, NO_ROW);
            }
        }

        @Override
        public boolean hearsEveryWrite() {
            return true;
        }

        @Override
        public boolean outlastsRows() {
            return true;
        }

        @Override
        public void lost(Throwable cause) {
            queue.fail("a change could not be copied", cause);
        }

        private void add(ChangeChunk.Kind kind, @Nullable RowList replaced, RowList row) {
            if (!queue.add(kind, partition.number(), replaced, row)) {
                partition.unwatch(this);
            }
        }

        private static ChangeChunk.Kind kindOf(Change.Cause cause) {
            return switch (cause) {
                case EXPIRED -> ChangeChunk.Kind.EXPIRED;
                case EVICTED -> ChangeChunk.Kind.EVICTED;
                case PUT, REMOVED -> ChangeChunk.Kind.REMOVED;
            };
        }
    }
}
