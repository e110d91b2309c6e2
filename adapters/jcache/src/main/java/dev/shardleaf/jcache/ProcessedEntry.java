package dev.shardleaf.jcache;

import dev.shardleaf.jcache.EntryDraft.Outcome;
import java.util.Objects;
import java.util.function.Consumer;
import javax.cache.processor.EntryProcessor;
import javax.cache.processor.EntryProcessorException;
import javax.cache.processor.MutableEntry;
import org.jspecify.annotations.Nullable;

/** What an entry processor sees. Only the net effect of its calls reaches the draft, and none if it throws. */
final class ProcessedEntry<K, V> implements MutableEntry<K, V> {
    private final EntryDraft<K, V> draft;
    private final EntryLoading<K, V> loading;
    private final Consumer<V> valueCheck;
    private Outcome outcome = Outcome.UNCHANGED;
    private @Nullable V value;
    private boolean hasAskedLoader;

    ProcessedEntry(EntryDraft<K, V> draft, EntryLoading<K, V> loading, Consumer<V> valueCheck) {
        this.draft = draft;
        this.loading = loading;
        this.valueCheck = valueCheck;
    }

    <T> @Nullable T process(EntryProcessor<K, V, T> processor, Object[] arguments) {
        T result;
        try {
            result = processor.process(this, arguments);
        } catch (Exception e) {
            throw wrap(e);
        }
        switch (outcome) {
            case UNCHANGED -> {}
            case ACCESSED -> draft.access();
            case LOADED -> draft.load(Objects.requireNonNull(value));
            case PUT -> draft.put(Objects.requireNonNull(value));
            case REMOVED -> draft.remove();
        }
        return result;
    }

    static EntryProcessorException wrap(Exception e) {
        return e instanceof EntryProcessorException wrapped ? wrapped : new EntryProcessorException(e);
    }

    @Override
    public K getKey() {
        return draft.key();
    }

    @Override
    public boolean exists() {
        return outcome == Outcome.UNCHANGED ? draft.existed() : value != null;
    }

    @Override
    public @Nullable V getValue() {
        if (outcome == Outcome.UNCHANGED && draft.existed()) {
            value = draft.oldValue();
            outcome = Outcome.ACCESSED;
        } else if (outcome == Outcome.UNCHANGED && loading.readsThrough() && !hasAskedLoader) {
            value = loading.ask(draft.key());
            hasAskedLoader = true;
            outcome = value == null ? Outcome.UNCHANGED : Outcome.LOADED;
        }
        return value;
    }

    @Override
    public void setValue(V newValue) {
        valueCheck.accept(newValue);
        value = newValue;
        outcome = Outcome.PUT;
    }

    @Override
    public void remove() {
        boolean undoesCreation = outcome == Outcome.PUT && !draft.existed() && !hasAskedLoader;
        outcome = undoesCreation ? Outcome.UNCHANGED : Outcome.REMOVED;
        value = null;
    }

    @Override
    public <T> T unwrap(Class<T> type) {
        return Unwrapping.as(type, this);
    }
}
