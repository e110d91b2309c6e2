package dev.shardleaf.internal.partition;

import dev.shardleaf.Change;
import dev.shardleaf.ChangeListener;
import dev.shardleaf.Codec;
import dev.shardleaf.PartitionState;
import dev.shardleaf.ShardleafException;
import dev.shardleaf.Subscription;
import dev.shardleaf.core.internal.alert.Alerts;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.sync.Closures;
import dev.shardleaf.core.internal.sync.Threads;
import dev.shardleaf.internal.changes.ChangeChunk;
import dev.shardleaf.internal.changes.ChangeHook;
import dev.shardleaf.internal.changes.ChangeQueue;
import dev.shardleaf.internal.threads.StoreThread;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** A {@link Subscription}: hooks in a table's partitions fill a queue, from which a thread calls the listener. Thread-safe. */
public final class ChangeFeed<K, V> implements Subscription {
    private static final RowList NO_ROW = new RowBuffer().remove(new byte[0]);

    final ChangeQueue queue;

    private final RawTable table;
    private final Codec<K> keyCodec;
    private final Codec<V> valueCodec;
    private final Set<Change.Cause> causes = EnumSet.noneOf(Change.Cause.class);
    private final ChangeListener<K, V> listener;
    private final StoreThread thread;
    private final Queue<Hook> hooks = new ConcurrentLinkedQueue<>();

    /** How often the listener has thrown. The first, second, fourth and so on are logged. */
    private long exceptions;

    public ChangeFeed(
            RawTable table,
            Codec<K> keyCodec,
            Codec<V> valueCodec,
            Set<Change.Cause> causes,
            ChangeListener<K, V> listener,
            ChangeQueue.Limits limits) {
        this.table = table;
        this.keyCodec = keyCodec;
        this.valueCodec = valueCodec;
        this.causes.addAll(Objects.requireNonNull(causes, "causes"));
        this.listener = Objects.requireNonNull(listener, "listener");
        this.thread = new StoreThread("listener", this::run);
        this.queue = new ChangeQueue(table.name(), limits, thread);
    }

    /** Starts the thread and attaches the hooks, for which it waits until the writes in progress have finished. */
    public Subscription start() {
        Closures.refuseIfInside();
        thread.start();
        try {
            for (LocalPartition partition : table.listeners().add(this)) {
                partition.locks.exclusively(() -> attachTo(partition));
            }
            table.checkOpen();
            return this;
        } catch (Throwable e) {
            end(true);
            throw e;
        }
    }

    @Override
    public void flush() {
        Closures.refuseIfInside();
        queue.flush();
        ShardleafException failure = queue.failure();
        if (failure != null) {
            throw new ShardleafException(String.valueOf(failure.getMessage()), failure);
        }
    }

    @Override
    public void close() {
        Closures.refuseIfInside();
        end(Thread.currentThread() == thread);
        if (queue.flush()) { // A listener that was given up may never return.
            Threads.join(thread);
        }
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

    private void run() {
        try {
            queue.drain(this::deliver);
            ShardleafException failure = queue.failure();
            if (failure != null) {
                try {
                    listener.onLoss(failure);
                } catch (Throwable e) {
                    report(e);
                }
            }
        } finally {
            end(false);
            table.listeners().remove(this);
        }
    }

    private void deliver(ChangeChunk chunk, int row) {
        try {
            tell(chunk, row, chunk.decode(row, keyCodec, valueCodec));
        } catch (OutOfMemoryError e) {
            // The listener misses this change through no fault of a codec, and must be told.
            queue.fail("a change could not be delivered", e);
        } catch (Throwable e) {
            report(e);
        }
    }

    private void tell(ChangeChunk chunk, int row, @Nullable Change<K, V> change) {
        try {
            if (change != null) {
                listener.onChange(change);
            } else if (chunk.kind(row) == ChangeChunk.Kind.CLEARED) {
                listener.onClear(chunk.partition(row));
            } else if (chunk.kind(row) == ChangeChunk.Kind.RECEIVED) {
                listener.onReceive(chunk.partition(row));
            }
        } catch (Throwable e) {
            report(e);
        }
    }

    private void report(Throwable thrown) {
        try {
            if (Long.bitCount(++exceptions) == 1) {
                Alerts.STORE.warn(
                        "The listener of table '%s', or a codec, threw; that is exception %,d. It still hears of later changes."
                                .formatted(table.name(), exceptions),
                        thrown);
            }
        } catch (OutOfMemoryError e) {
            // The next change matters more than the warning.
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
            if (replaced && before.size() > 0 && isRenewal(before, after)) {
                return;
            }
            if (before.size() > 0 && !replaced && causes.contains(cause)) {
                add(ChangeChunk.Kind.of(cause), null, before);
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

        /** A backup cannot tell a read's renewal from a put of the same value, so neither is a change. */
        private boolean isRenewal(RowList before, RowList after) {
            return table.lifespan().idleMillis() > 0
                    && after.deadline(0) > before.deadline(0)
                    && after.sameValue(0, before, 0);
        }

        private void add(ChangeChunk.Kind kind, @Nullable RowList replaced, RowList row) {
            if (!queue.add(kind, partition.number(), replaced, row)) {
                partition.unwatch(this);
            }
        }
    }
}
