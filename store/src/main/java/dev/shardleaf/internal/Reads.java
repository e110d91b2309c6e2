package dev.shardleaf.internal;

import dev.shardleaf.Timed;
import dev.shardleaf.core.internal.index.IndexProbes;
import dev.shardleaf.internal.encoding.Deadlines;
import dev.shardleaf.internal.meters.Count;
import dev.shardleaf.internal.read.ReadScope;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.RandomAccess;
import org.jspecify.annotations.Nullable;

/** A table's lookups. Rows are decoded after they have been copied and validated, outside every gate. */
record Reads<K, V>(Schema<K, V> schema) {
    @Nullable
    V get(K key) {
        try (ReadScope scope = ReadScope.borrow()) {
            return fetch(scope, key) ? schema.value(scope.found(), 0) : null;
        }
    }

    @Nullable
    Timed<V> getWithDeadline(K key) {
        try (ReadScope scope = ReadScope.borrow()) {
            return fetch(scope, key)
                    ? new Timed<>(
                            schema.value(scope.found(), 0),
                            Deadlines.toInstant(scope.found().deadline(0)))
                    : null;
        }
    }

    int get(K key, ByteBuffer target) {
        Objects.requireNonNull(target, "target");
        try (ReadScope scope = ReadScope.borrow()) {
            return fetch(scope, key) ? Schema.copyValue(scope.found(), 0, target) : -1;
        }
    }

    boolean containsKey(K key) {
        try (ReadScope scope = ReadScope.borrow()) {
            return find(scope, key, false);
        }
    }

    List<@Nullable V> getAll(List<? extends K> keys) {
        schema.table().checkOpen();
        List<? extends K> indexed = keys instanceof RandomAccess ? keys : new ArrayList<>(keys);
        List<@Nullable V> values = new ArrayList<>(indexed.size());
        int misses = 0;
        try (ReadScope scope = ReadScope.borrow()) {
            while (values.size() < indexed.size()) {
                scope.keys().clear();
                for (int i = values.size(); i < Math.min(indexed.size(), values.size() + IndexProbes.LANES); i++) {
                    schema.addKey(scope.encoder(), indexed.get(i));
                }
                for (int key = 0, answered = scope.findGroup(schema.table()); key < answered; key++) {
                    misses += scope.foundRow(key) < 0 ? 1 : 0;
                    values.add(scope.foundRow(key) < 0 ? null : schema.value(scope.found(), scope.foundRow(key)));
                }
                schema.table().eviction().noteReads(schema.table(), scope.found());
            }
        }
        schema.table().meters().add(Count.HITS, values.size() - misses);
        schema.table().meters().add(Count.MISSES, misses);
        return values;
    }

    int partitionOf(K key) {
        schema.table().checkOpen();
        try (ReadScope scope = ReadScope.borrow()) {
            schema.addKey(scope.encoder(), key);
            return schema.table().partitionOf(scope.keys(), 0);
        }
    }

    private boolean fetch(ReadScope scope, K key) {
        boolean found = find(scope, key, true);
        schema.table().meters().add(found ? Count.HITS : Count.MISSES, 1);
        return found;
    }

    private boolean find(ReadScope scope, K key, boolean wantRow) {
        schema.addKey(scope.encoder(), key);
        boolean found = scope.find(schema.table(), wantRow);
        if (found && wantRow) {
            schema.table().eviction().noteReads(schema.table(), scope.found());
        }
        return found;
    }
}
