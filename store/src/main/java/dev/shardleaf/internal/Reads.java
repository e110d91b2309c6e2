package dev.shardleaf.internal;

import dev.shardleaf.Timed;
import dev.shardleaf.core.internal.index.IndexProbes;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.meters.Count;
import dev.shardleaf.internal.partition.Ranking;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.read.Overlay;
import dev.shardleaf.internal.read.ReadScope;
import dev.shardleaf.internal.write.Renewal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.RandomAccess;
import org.jspecify.annotations.Nullable;

/**
 * The lookups of a table, or with an overlay those of a snapshot or a transaction. Only a table's count as hits, misses and uses.
 * Rows are decoded after they have been copied and validated, outside every gate.
 */
class Reads<K, V> {
    /** Takes each key's row, or {@link ReadScope#ABSENT}, in the order of the keys. */
    interface Answers {
        void add(RowList found, int row);
    }

    final Schema<K, V> schema;
    final RawTable table;
    private final @Nullable Overlay overlay;

    Reads(Schema<K, V> schema, @Nullable Overlay overlay) {
        this.schema = schema;
        this.table = schema.table();
        this.overlay = overlay;
    }

    public @Nullable V get(K key) {
        try (ReadScope scope = ReadScope.borrow(overlay)) {
            return fetch(scope, key) ? schema.value(scope.found(), 0) : null;
        }
    }

    public @Nullable Timed<V> getWithDeadline(K key) {
        try (ReadScope scope = ReadScope.borrow(overlay)) {
            return fetch(scope, key) ? schema.timed(scope.found(), 0) : null;
        }
    }

    public int get(K key, ByteBuffer target) {
        Objects.requireNonNull(target, "target");
        try (ReadScope scope = ReadScope.borrow(overlay)) {
            return fetch(scope, key) ? Schema.copyValue(scope.found(), 0, target) : -1;
        }
    }

    public boolean containsKey(K key) {
        try (ReadScope scope = ReadScope.borrow(overlay)) {
            schema.addKey(scope.encoder(), key);
            return scope.find(table, false);
        }
    }

    public List<@Nullable V> getAll(List<? extends K> keys) {
        List<@Nullable V> values = new ArrayList<>(keys.size());
        findAll(keys, (found, row) -> values.add(row == ReadScope.ABSENT ? null : schema.value(found, row)));
        return values;
    }

    void findAll(List<? extends K> keys, Answers answers) {
        if (overlay == null) {
            table.checkOpen(); // Even if there are no keys.
        }
        List<? extends K> indexed = keys instanceof RandomAccess ? keys : new ArrayList<>(keys);
        try (ReadScope scope = ReadScope.borrow(overlay)) {
            for (int from = 0; from < indexed.size(); ) {
                from += findGroup(scope, indexed, from, answers);
            }
        }
    }

    /** Returns how many keys were answered. */
    private int findGroup(ReadScope scope, List<? extends K> keys, int from, Answers answers) {
        scope.keys().clear();
        for (int i = from; i < Math.min(keys.size(), from + IndexProbes.LANES); i++) {
            schema.addKey(scope.encoder(), keys.get(i));
        }
        int answered = scope.findGroup(table);
        int hits = 0;
        for (int key = 0; key < answered; key++) {
            hits += scope.foundRow(key) == ReadScope.ABSENT ? 0 : 1;
            answers.add(scope.found(), scope.foundRow(key));
        }
        count(scope, hits, answered - hits);
        return answered;
    }

    public int partitionOf(K key) {
        table.checkCanPlaceKeys();
        table.checkOpen();
        try (ReadScope scope = ReadScope.borrow(overlay)) {
            schema.addKey(scope.encoder(), key);
            return table.partitionOf(scope.keys(), 0);
        }
    }

    private boolean fetch(ReadScope scope, K key) {
        schema.addKey(scope.encoder(), key);
        boolean found = scope.find(table, true);
        count(scope, found ? 1 : 0, found ? 0 : 1);
        return found;
    }

    private void count(ReadScope scope, int hits, int misses) {
        if (overlay == null && hits > 0) {
            table.meters().add(Count.HITS, hits);
            Ranking ranking = table.ranking();
            if (ranking != null) {
                ranking.noteReads(table, scope.found());
            }
            Renewal.afterRead(table, scope.found());
        }
        if (overlay == null && misses > 0) {
            table.meters().add(Count.MISSES, misses);
        }
    }
}
