package dev.shardleaf.internal;

import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.sync.Closures;
import dev.shardleaf.internal.encoding.RowEncoder;
import dev.shardleaf.internal.partition.Miss;
import dev.shardleaf.internal.partition.Misses;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.read.ReadScope;
import dev.shardleaf.internal.write.WriteScope;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One call's loading of the keys that it did not find. It loads those that no one else is loading, and only then waits for the others. */
final class ReadThrough<K, V> {
    /** Finds values for keys, and gives each key with its value. */
    interface Source<K, V> {
        void load(Set<K> keys, BiConsumer<K, @Nullable V> found);
    }

    private final Schema<K, V> schema;
    private final RawTable table;

    /** The misses that this call has to end, with their keys. */
    private final List<Miss> own = new ArrayList<>();

    private final List<K> ownKeys = new ArrayList<>();

    ReadThrough(Schema<K, V> schema) {
        this.schema = schema;
        this.table = schema.table();
    }

    /** Gives each key whose value is null what the source has for it. */
    void fill(List<? extends K> keys, List<@Nullable V> values, Source<K, V> source) {
        Closures.refuseIfInside();
        table.paceForListeners(); // Now, because a listener may come to wait for the load.
        List<Miss> misses = new ArrayList<>();
        Throwable failure = null;
        try {
            int position = 0;
            for (K key : keys) {
                if (values.get(position++) == null) {
                    misses.add(join(key));
                }
            }
            loadOwn(source);
        } catch (Throwable e) {
            failure = e;
            throw e;
        } finally {
            for (int i = 0; i < own.size(); i++) {
                table.misses().end(own.get(i), failure);
            }
        }
        Iterator<Miss> next = misses.iterator();
        values.replaceAll(value -> value != null ? value : decode(next.next().await()));
    }

    private Miss join(K key) {
        try (ReadScope scope = ReadScope.borrow()) {
            schema.addKey(scope.encoder(), key);
            table.checkCanPlaceKeys();
            Miss fresh = new Miss(scope.keys(), 0, table.partitionOf(scope.keys(), 0));
            Miss listed = table.misses().join(fresh);
            if (listed == fresh) {
                own.add(fresh);
                fresh.begin();
                ownKeys.add(key);
            }
            return listed;
        }
    }

    private void loadOwn(Source<K, V> source) {
        Map<ByteBuffer, Miss> absent = new HashMap<>();
        Set<K> absentKeys = new LinkedHashSet<>();
        for (int i = 0; i < own.size(); i++) {
            Miss miss = own.get(i);
            if (!takeStored(miss)) { // Another load may have ended since the caller looked.
                table.partition(miss.partition).checkOwning("loaded");
                absent.put(Misses.keyOf(miss.key, 0), miss);
                absentKeys.add(ownKeys.get(i));
            }
        }
        if (!absent.isEmpty()) {
            List<Miss> loaded = new ArrayList<>();
            source.load(Collections.unmodifiableSet(absentKeys), (key, value) -> {
                Miss miss = value == null ? null : claim(absent, key);
                if (miss != null && value != null) {
                    schema.addPut(new RowEncoder(miss.answer), key, value);
                    loaded.add(miss);
                }
            });
            store(loaded);
            absent.values().forEach(this::takeStored);
        }
    }

    /** Returns null for a key that was not asked for, of which a write may have come since the source read it. */
    private @Nullable Miss claim(Map<ByteBuffer, Miss> absent, K key) {
        try (ReadScope scope = ReadScope.borrow()) {
            schema.addKey(scope.encoder(), key);
            return absent.remove(Misses.keyOf(scope.keys(), 0));
        }
    }

    private void store(List<Miss> loaded) {
        List<Miss> wanted = loaded.stream().filter(miss -> !miss.isOvertaken()).toList();
        if (!wanted.isEmpty()) {
            try (WriteScope scope = WriteScope.borrow()) {
                wanted.forEach(miss -> scope.rows().add(miss.answer, 0));
                scope.putLoaded(table, position -> !wanted.get(position).isOvertaken());
            }
        }
        loaded.stream().filter(Miss::isOvertaken).forEach(this::takeStored);
    }

    /** Makes the key's row the answer, and returns whether it has one. */
    private boolean takeStored(Miss miss) {
        try (ReadScope scope = ReadScope.borrow()) {
            scope.keys().add(miss.key, 0);
            boolean found = scope.find(table, true);
            if (found) {
                miss.answer.clear();
                miss.answer.add(scope.found(), 0);
            }
            return found;
        }
    }

    private @Nullable V decode(RowList answer) {
        return answer.size() == 0 ? null : schema.value(answer, 0);
    }
}
