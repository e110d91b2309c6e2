package dev.shardleaf.jcache;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.cache.Cache;
import javax.cache.configuration.CacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryListenerException;
import javax.cache.event.EventType;

/** A cache's listeners. The synchronous ones are told here, in the writer's thread and while it has the keys locked. */
final class EntryListeners<K, V> {
    private final Cache<K, V> cache;
    private final EntryTable<K, V> table;
    private final Lifetimes lifetimes;
    private final List<ListenerRegistration<K, V>> all = new CopyOnWriteArrayList<>();
    private final List<ListenerRegistration<K, V>> synchronous = new CopyOnWriteArrayList<>();

    EntryListeners(Cache<K, V> cache, EntryTable<K, V> table, Lifetimes lifetimes) {
        this.cache = cache;
        this.table = table;
        this.lifetimes = lifetimes;
    }

    boolean isEmpty() {
        return all.isEmpty();
    }

    boolean anyIsSynchronous() {
        return !synchronous.isEmpty();
    }

    List<CacheEntryListenerConfiguration<K, V>> configurations() {
        return all.stream().map(ListenerRegistration::configuration).toList();
    }

    synchronized void add(CacheEntryListenerConfiguration<K, V> configuration) {
        if (configurations().contains(configuration)) {
            throw new IllegalArgumentException("Cache '" + cache.getName() + "' already has this listener.");
        }
        var registration = new ListenerRegistration<>(cache, table, lifetimes, configuration);
        registration.subscribe();
        all.add(registration);
        if (configuration.isSynchronous()) {
            synchronous.add(registration);
        }
    }

    void remove(CacheEntryListenerConfiguration<K, V> configuration) {
        for (ListenerRegistration<K, V> registration : List.copyOf(all)) {
            if (registration.configuration().equals(configuration) && all.remove(registration)) {
                synchronous.remove(registration);
                registration.close();
            }
        }
    }

    /** Tells every listener of every change, and only then throws the first failure. */
    void tellSynchronous(List<EntryDraft<K, V>> committed) {
        RuntimeException failure = null;
        for (ListenerRegistration<K, V> registration : synchronous) {
            for (EntryDraft<K, V> draft : committed) {
                try {
                    eventOf(draft).ifPresent(registration::tell);
                } catch (RuntimeException e) {
                    failure = failure == null ? e : failure;
                }
            }
        }
        if (failure != null) {
            throw failure instanceof CacheEntryListenerException wrapped
                    ? wrapped
                    : new CacheEntryListenerException(failure);
        }
    }

    void close() {
        configurations().forEach(this::remove);
    }

    private Optional<EntryEvent<K, V>> eventOf(EntryDraft<K, V> draft) {
        return Optional.ofNullable(
                switch (draft.outcome()) {
                    case UNCHANGED, ACCESSED -> null;
                    case REMOVED ->
                        draft.existed()
                                ? new EntryEvent<>(cache, EventType.REMOVED, draft.key(), null, draft.oldValue())
                                : null;
                    case LOADED, PUT ->
                        new EntryEvent<>(
                                cache,
                                draft.existed() ? EventType.UPDATED : EventType.CREATED,
                                draft.key(),
                                draft.newValue(),
                                draft.oldValue());
                });
    }
}
