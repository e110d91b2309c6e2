package dev.shardleaf.internal;

import dev.shardleaf.Change;
import dev.shardleaf.ChangeListener;
import dev.shardleaf.ShardleafException;
import dev.shardleaf.Subscription;
import dev.shardleaf.core.internal.alert.Alerts;
import dev.shardleaf.internal.changes.ChangeQueue;
import dev.shardleaf.internal.encoding.Deadlines;
import dev.shardleaf.internal.partition.ChangeFeed;
import java.time.Instant;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A {@link Subscription}: decodes a feed's rows, and calls the listener. */
public final class TypedSubscription<K, V> implements Subscription {
    private final Schema<K, V> schema;
    private final ChangeListener<K, V> listener;
    private final ChangeFeed feed;

    /** Only the listener's first exception is logged, and then ever fewer. */
    private long exceptions;

    TypedSubscription(
            Schema<K, V> schema, Set<Change.Cause> causes, ChangeListener<K, V> listener, ChangeQueue.Limits limits) {
        Set<Change.Cause> wanted = EnumSet.noneOf(Change.Cause.class);
        wanted.addAll(Objects.requireNonNull(causes, "causes"));
        this.schema = schema;
        this.listener = Objects.requireNonNull(listener, "listener");
        this.feed = ChangeFeed.start(schema.table(), wanted, limits, this::deliverAll);
    }

    @Override
    public void flush() {
        feed.flush();
    }

    @Override
    public void close() {
        feed.close();
    }

    private void deliverAll(ChangeQueue queue) {
        for (ChangeQueue.Chunk chunk = queue.next(null); chunk != null; chunk = queue.next(chunk)) {
            int row = 0;
            do {
                try {
                    deliver(chunk, row);
                } catch (Throwable e) {
                    report(e);
                }
            } while (queue.advance() && ++row < chunk.rows().size());
        }
        ShardleafException failure = queue.failure();
        if (failure != null) {
            try {
                listener.onLoss(failure);
            } catch (Throwable e) {
                report(e);
            }
        }
    }

    private void deliver(ChangeQueue.Chunk chunk, int row) {
        switch (chunk.kind(row)) {
            case REPLACED -> {} // It comes with the put that follows.
            case PUT -> listener.onChange(put(chunk, row));
            case REMOVED -> listener.onChange(removal(Change.Cause.REMOVED, chunk, row));
            case EXPIRED -> listener.onChange(removal(Change.Cause.EXPIRED, chunk, row));
            case EVICTED -> listener.onChange(removal(Change.Cause.EVICTED, chunk, row));
            case CLEARED -> listener.onClear(chunk.partition(row));
            case RECEIVED -> listener.onReceive(chunk.partition(row));
        }
    }

    private Change<K, V> put(ChangeQueue.Chunk chunk, int row) {
        boolean replaced = row > 0 && chunk.kind(row - 1) == ChangeQueue.Kind.REPLACED;
        V previous = replaced ? schema.value(chunk.rows(), row - 1) : null;
        return change(Change.Cause.PUT, chunk, row, schema.value(chunk.rows(), row), previous);
    }

    private Change<K, V> removal(Change.Cause cause, ChangeQueue.Chunk chunk, int row) {
        return change(cause, chunk, row, null, schema.value(chunk.rows(), row));
    }

    private Change<K, V> change(
            Change.Cause cause, ChangeQueue.Chunk chunk, int row, @Nullable V value, @Nullable V previous) {
        Instant deadline = Deadlines.toInstant(chunk.rows().deadline(row));
        return new Change<>(cause, chunk.partition(row), schema.key(chunk.rows(), row), value, previous, deadline);
    }

    private void report(Throwable thrown) {
        if (Long.bitCount(++exceptions) == 1) {
            Alerts.STORE.warn(
                    "The listener of table '%s', or a codec, threw; that is exception %,d. It still hears of later changes."
                            .formatted(schema.table().name(), exceptions),
                    thrown);
        }
    }
}
