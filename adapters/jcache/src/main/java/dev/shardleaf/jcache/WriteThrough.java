package dev.shardleaf.jcache;

import dev.shardleaf.jcache.EntryDraft.Outcome;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.cache.Cache;
import javax.cache.configuration.CompleteConfiguration;
import javax.cache.integration.CacheWriter;
import javax.cache.integration.CacheWriterException;
import org.jspecify.annotations.Nullable;

/** Gives drafts to the cache's writer, if it has one, and discards those that it did not take. */
final class WriteThrough<K, V> {
    private final @Nullable CacheWriter<K, V> writer;

    @SuppressWarnings("unchecked") // A writer only takes keys and values in.
    WriteThrough(CompleteConfiguration<K, V> configuration) {
        var factory = configuration.getCacheWriterFactory();
        writer = factory != null && configuration.isWriteThrough() ? (CacheWriter<K, V>) factory.create() : null;
    }

    boolean isOn() {
        return writer != null;
    }

    void write(EntryDraft<K, V> draft) {
        try {
            if (writer != null && draft.outcome() == Outcome.PUT) {
                writer.write(new ShardleafEntry<>(draft.key(), draft.newValue()));
            } else if (writer != null && draft.outcome() == Outcome.REMOVED) {
                writer.delete(draft.key());
            }
        } catch (RuntimeException e) {
            draft.discard();
            throw wrap(e);
        }
    }

    void writeAll(List<EntryDraft<K, V>> drafts) {
        if (writer != null) {
            this.<Cache.Entry<? extends K, ? extends V>>inBulk(
                    drafts, draft -> new ShardleafEntry<>(draft.key(), draft.newValue()), writer::writeAll);
        }
    }

    void deleteAll(List<EntryDraft<K, V>> drafts) {
        if (writer != null) {
            inBulk(drafts, EntryDraft::key, writer::deleteAll);
        }
    }

    void close() {
        CacheLog.closeOrWarn(writer);
    }

    /** A writer that fails leaves in the collection what it has not done. */
    private <T> void inBulk(
            List<EntryDraft<K, V>> drafts, Function<EntryDraft<K, V>, T> toItem, Consumer<Collection<T>> call) {
        List<T> items = drafts.stream().map(toItem).toList();
        Set<T> undone = new LinkedHashSet<>(items);
        try {
            call.accept(undone);
            undone.clear();
        } catch (RuntimeException e) {
            throw wrap(e);
        } finally {
            for (int i = 0; i < items.size(); i++) {
                if (undone.contains(items.get(i))) {
                    drafts.get(i).discard();
                }
            }
        }
    }

    private static CacheWriterException wrap(RuntimeException e) {
        return e instanceof CacheWriterException wrapped ? wrapped : new CacheWriterException(e);
    }
}
