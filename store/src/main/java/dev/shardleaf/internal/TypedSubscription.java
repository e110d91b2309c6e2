package dev.shardleaf.internal;

import dev.shardleaf.Change;
import dev.shardleaf.ChangeListener;
import dev.shardleaf.ShardleafException;
import dev.shardleaf.Subscription;
import dev.shardleaf.core.internal.alert.Alerts;
import dev.shardleaf.internal.changes.Backpressure;
import dev.shardleaf.internal.changes.ChangeChunk;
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

    /** How often the listener has thrown. The first, second, fourth and so on are logged. */
    private long exceptions;

    TypedSubscription(
            Schema<K, V> schema, Set<Change.Cause> causes, ChangeListener<K, V> listener, Backpressure.Limits limits) {
        Set<Change.Cause> wanted = EnumSet.noneOf(Change.Cause.class);
        wanted.addAll(Objects.requireNonNull(causes, "causes"));
        this.schema = schema;
        this.listener = Objects.requireNonNull(listener, "listener");
        this.feed = ChangeFeed.start(schema.table(), wanted, limits, new Receiver());
    }

    @Override
    public void flush() {
        feed.flush();
    }

    @Override
    public void close() {
        feed.close();
    }

    private final class Receiver implements ChangeFeed.Receiver {
        @Override
        public void receive(ChangeChunk chunk, int row) {
            Change<K, V> change;
            try {
                change = decode(chunk, row);
            } catch (OutOfMemoryError e) {
                throw e; // The listener misses this change through no fault of a codec, and must be told.
            } catch (Throwable e) {
                report(e);
                return;
            }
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

        @Override
        public void lost(ShardleafException cause) {
            try {
                listener.onLoss(cause);
            } catch (Throwable e) {
                report(e);
            }
        }
    }

    private @Nullable Change<K, V> decode(ChangeChunk chunk, int row) {
        return switch (chunk.kind(row)) {
            case PUT -> put(chunk, row);
            case REMOVED -> removal(Change.Cause.REMOVED, chunk, row);
            case EXPIRED -> removal(Change.Cause.EXPIRED, chunk, row);
            case EVICTED -> removal(Change.Cause.EVICTED, chunk, row);
            case REPLACED, CLEARED, RECEIVED -> null; // A replaced row is decoded with the put that follows it.
        };
    }

    private Change<K, V> put(ChangeChunk chunk, int row) {
        boolean replaced = row > 0 && chunk.kind(row - 1) == ChangeChunk.Kind.REPLACED;
        V previous = replaced ? schema.value(chunk.rows(), row - 1) : null;
        return change(Change.Cause.PUT, chunk, row, schema.value(chunk.rows(), row), previous);
    }

    private Change<K, V> removal(Change.Cause cause, ChangeChunk chunk, int row) {
        return change(cause, chunk, row, null, schema.value(chunk.rows(), row));
    }

    private Change<K, V> change(
            Change.Cause cause, ChangeChunk chunk, int row, @Nullable V value, @Nullable V previous) {
        Instant deadline = Deadlines.toInstant(chunk.rows().deadline(row));
        return new Change<>(cause, chunk.partition(row), schema.key(chunk.rows(), row), value, previous, deadline);
    }

    private void report(Throwable thrown) {
        try {
            if (Long.bitCount(++exceptions) == 1) {
                Alerts.STORE.warn(
                        "The listener of table '%s', or a codec, threw; that is exception %,d. It still hears of later changes."
                                .formatted(schema.table().name(), exceptions),
                        thrown);
            }
        } catch (OutOfMemoryError e) {
            // The next change matters more than the warning.
        }
    }
}
