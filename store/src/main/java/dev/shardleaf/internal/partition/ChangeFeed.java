package dev.shardleaf.internal.partition;

import dev.shardleaf.Change;
import dev.shardleaf.PartitionState;
import dev.shardleaf.ShardleafException;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.sync.Closures;
import dev.shardleaf.core.internal.sync.Threads;
import dev.shardleaf.internal.changes.ChangeHook;
import dev.shardleaf.internal.changes.ChangeQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One listener's hooks in a table's partitions, its queue and its thread. Thread-safe. */
public final class ChangeFeed {
    private static final RowList NO_ROW = new RowBuffer().remove(new byte[0]);

    /** A type of its own, because a listener that writes must not be made to wait for listeners. */
    private static final class ListenerThread extends Thread {
        ListenerThread(Runnable work) {
            super(null, work, "shardleaf-listener", 0, false);
            setDaemon(true);
        }
    }

    private final RawTable table;
    private final Set<Change.Cause> causes;
    private final Thread thread;
    private final ChangeQueue queue;
    private final Queue<Hook> hooks = new ConcurrentLinkedQueue<>();

    private ChangeFeed(
            RawTable table, Set<Change.Cause> causes, ChangeQueue.Limits limits, Consumer<ChangeQueue> deliverAll) {
        this.table = table;
        this.causes = causes;
        this.thread = new ListenerThread(() -> run(deliverAll));
        this.queue = new ChangeQueue(table.name(), limits, thread);
    }

    /** Has {@code deliverAll} empty the queue on a new thread, and waits for the table's writers to finish. */
    public static ChangeFeed start(
            RawTable table, Set<Change.Cause> causes, ChangeQueue.Limits limits, Consumer<ChangeQueue> deliverAll) {
        Closures.refuseIfInside();
        ChangeFeed feed = new ChangeFeed(table, causes, limits, deliverAll);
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

    static boolean isListenerThread() {
        return Thread.currentThread() instanceof ListenerThread;
    }

    public void flush() {
        Closures.refuseIfInside();
        queue.flush();
        ShardleafException failure = queue.failure();
        if (failure != null) {
            throw new ShardleafException(String.valueOf(failure.getMessage()), failure);
        }
    }

    public void close() {
        Closures.refuseIfInside();
        end(Thread.currentThread() == thread);
        queue.flush();
        if (!queue.isAbandoned()) {
            Threads.join(thread);
        }
    }

    ChangeQueue queue() {
        return queue;
    }

    /** No writer may have the partition pinned. */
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

    private void run(Consumer<ChangeQueue> deliverAll) {
        try {
            deliverAll.accept(queue);
        } catch (Throwable e) {
            queue.fail("its thread failed", e);
        } finally {
            end(false);
            table.listeners().remove(this);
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
                add(ChangeQueue.Kind.PUT, replaced && before.size() > 0 ? before : null, after);
            }
        }

        @Override
        public void cleared() {
            if (partition.holding().isReadable()) {
                add(ChangeQueue.Kind.CLEARED, null, NO_ROW);
            }
        }

        @Override
        public void became(PartitionState old, PartitionState state) {
            if (state == PartitionState.EVICTED) {
                add(ChangeQueue.Kind.CLEARED, null, NO_ROW);
            } else if (old == PartitionState.MOVING) {
                add(ChangeQueue.Kind.RECEIVED, null, NO_ROW);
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

        private void add(ChangeQueue.Kind kind, @Nullable RowList replaced, RowList row) {
            try {
                if (!queue.add(kind, partition.number(), replaced, row)) {
                    partition.unwatch(this);
                }
            } catch (OutOfMemoryError e) {
                lost(e);
            }
        }

        private static ChangeQueue.Kind kindOf(Change.Cause cause) {
            return switch (cause) {
                case EXPIRED -> ChangeQueue.Kind.EXPIRED;
                case EVICTED -> ChangeQueue.Kind.EVICTED;
                case PUT, REMOVED -> ChangeQueue.Kind.REMOVED;
            };
        }
    }
}
