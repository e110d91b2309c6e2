package dev.shardleaf.jcache;

import dev.shardleaf.Change;
import dev.shardleaf.ChangeListener;
import dev.shardleaf.ShardleafException;
import dev.shardleaf.Subscription;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import javax.cache.Cache;
import javax.cache.configuration.CacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryCreatedListener;
import javax.cache.event.CacheEntryEvent;
import javax.cache.event.CacheEntryEventFilter;
import javax.cache.event.CacheEntryExpiredListener;
import javax.cache.event.CacheEntryListener;
import javax.cache.event.CacheEntryRemovedListener;
import javax.cache.event.CacheEntryUpdatedListener;
import javax.cache.event.EventType;
import org.jspecify.annotations.Nullable;

/** One listener with its filter. It hears of expiry from the table, and of everything if it is asynchronous. */
final class ListenerRegistration<K, V> implements ChangeListener<byte[], byte[]> {
    private final Cache<K, V> cache;
    private final EntryTable<K, V> table;
    private final Lifetimes lifetimes;
    private final CacheEntryListenerConfiguration<K, V> configuration;
    private final CacheEntryListener<K, V> listener;
    private final @Nullable CacheEntryEventFilter<? super K, ? super V> filter;
    private volatile @Nullable Subscription subscription;
    private volatile boolean closed;

    @SuppressWarnings("unchecked") // A listener only takes keys and values in.
    ListenerRegistration(
            Cache<K, V> cache,
            EntryTable<K, V> table,
            Lifetimes lifetimes,
            CacheEntryListenerConfiguration<K, V> configuration) {
        this.cache = cache;
        this.table = table;
        this.lifetimes = lifetimes;
        this.configuration = configuration;
        listener = (CacheEntryListener<K, V>)
                configuration.getCacheEntryListenerFactory().create();
        var filterFactory = configuration.getCacheEntryEventFilterFactory();
        filter = filterFactory == null ? null : filterFactory.create();
    }

    CacheEntryListenerConfiguration<K, V> configuration() {
        return configuration;
    }

    void subscribe() {
        if (!configuration.isSynchronous()) {
            subscription =
                    table.rows().listen(Set.of(Change.Cause.PUT, Change.Cause.REMOVED, Change.Cause.EXPIRED), this);
        } else if (listener instanceof CacheEntryExpiredListener) {
            subscription = table.rows().listen(Set.of(Change.Cause.EXPIRED), this);
        }
    }

    void tell(EntryEvent<K, V> event) {
        Consumer<List<CacheEntryEvent<? extends K, ? extends V>>> method = switch (event.getEventType()) {
            case CREATED -> listener instanceof CacheEntryCreatedListener<K, V> it ? it::onCreated : null;
            case UPDATED -> listener instanceof CacheEntryUpdatedListener<K, V> it ? it::onUpdated : null;
            case REMOVED -> listener instanceof CacheEntryRemovedListener<K, V> it ? it::onRemoved : null;
            case EXPIRED -> listener instanceof CacheEntryExpiredListener<K, V> it ? it::onExpired : null;
        };
        if (method != null && (filter == null || filter.evaluate(event))) {
            method.accept(new ArrayList<>(List.of(event))); // Some listeners remove what they have handled.
        }
    }

    @Override
    public void onChange(Change<byte[], byte[]> change) {
        byte[] row = change.value();
        byte[] oldRow = change.previous();
        if (!lifetimes.areLeftToTable() && Arrays.equals(row, oldRow)) {
            return; // The policy has moved the deadline.
        }
        EventType type = switch (change.cause()) {
            case PUT -> oldRow == null ? EventType.CREATED : EventType.UPDATED;
            case EXPIRED -> EventType.EXPIRED;
            default -> EventType.REMOVED;
        };
        tell(new EntryEvent<>(
                cache,
                type,
                table.key(change.key(), Objects.requireNonNullElse(row, oldRow)),
                row == null ? null : table.value(change.key(), row),
                oldRow == null ? null : table.value(change.key(), oldRow)));
    }

    @Override
    public void onLoss(ShardleafException cause) {
        CacheLog.warn("A listener of cache '" + cache.getName() + "' has missed events.", cause);
        if (!closed) {
            subscribe();
        }
    }

    void close() {
        closed = true;
        CacheLog.closeOrWarn(subscription);
        CacheLog.closeOrWarn(listener);
        CacheLog.closeOrWarn(filter);
    }
}
