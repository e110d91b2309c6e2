package dev.shardleaf.jcache;

import dev.shardleaf.Cursor;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.Timed;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A cache's table, seen in two ways: as objects for plain keys, and as bytes for any key. */
final class EntryTable<K, V> {
    private final EntryLayout layout;
    private final Table<K, V> plain;
    private final Table<byte[], byte[]> rows;

    @SuppressWarnings("unchecked") // The cache checks the types of what it stores.
    EntryTable(Store store, Table<byte[], byte[]> rows, EntryLayout layout) {
        this.layout = layout;
        this.rows = rows;
        plain = (Table<K, V>) store.table(rows.name(), layout.plainKeys(), layout.objects());
    }

    EntryLayout layout() {
        return layout;
    }

    /** Takes only keys that {@link #isPlain}. */
    Table<K, V> plain() {
        return plain;
    }

    Table<byte[], byte[]> rows() {
        return rows;
    }

    boolean isPlain(K key) {
        return layout.isPlain(key);
    }

    boolean arePlain(Collection<? extends K> keys) {
        for (K key : keys) {
            if (!isPlain(key)) {
                return false;
            }
        }
        return true;
    }

    @Nullable
    V get(K key) {
        if (isPlain(key)) {
            return plain.get(key);
        }
        byte[] rowKey = rowKeyOf(key);
        byte[] row = rowKey == null ? null : rows.get(rowKey);
        return rowKey == null || row == null ? null : value(rowKey, row);
    }

    /** Returns the values by position. */
    List<@Nullable V> getAll(List<K> keys) {
        if (arePlain(keys)) {
            return plain.getAll(keys);
        }
        List<@Nullable V> values = new ArrayList<>(keys.size());
        for (EntryDraft<K, V> draft : read(keys)) {
            values.add(draft.oldValue());
        }
        return values;
    }

    boolean contains(K key) {
        if (isPlain(key)) {
            return plain.containsKey(key);
        }
        byte[] rowKey = rowKeyOf(key);
        return rowKey != null && rows.containsKey(rowKey);
    }

    /** Reads the keys' rows as one batch. */
    List<EntryDraft<K, V>> read(List<K> keys) {
        List<byte @Nullable []> rowKeys = new ArrayList<>(keys.size());
        keys.forEach(key -> rowKeys.add(rowKeyOf(key)));
        Iterator<byte @Nullable []> found =
                rows.getAll(rowKeys.stream().filter(Objects::nonNull).toList()).iterator();
        List<EntryDraft<K, V>> drafts = new ArrayList<>(keys.size());
        for (int i = 0; i < keys.size(); i++) {
            byte[] rowKey = rowKeys.get(i);
            drafts.add(new EntryDraft<>(this, keys.get(i), rowKey, rowKey == null ? null : found.next()));
        }
        return drafts;
    }

    /** Gives the key this deadline, if it has a row. */
    void expireAt(K key, Instant deadline) {
        byte[] rowKey = rowKeyOf(key);
        if (rowKey != null) {
            rows.invokeAllWithDeadline(
                    List.of(rowKey), (unused, row) -> row == null ? null : new Timed<>(row.value(), deadline));
        }
    }

    @SuppressWarnings("unchecked")
    K key(byte[] rowKey, byte[] row) {
        return (K) layout.key(rowKey, row);
    }

    @SuppressWarnings("unchecked")
    V value(byte[] rowKey, byte[] row) {
        return (V) layout.value(rowKey, row);
    }

    /** Returns null for a serialized key that has no row. */
    private byte @Nullable [] rowKeyOf(K key) {
        if (!layout.isSerialized(key)) {
            return layout.addressOf(key).rowKey();
        }
        int hash = layout.hash(key);
        try (Cursor<byte[], byte[]> cursor =
                rows.scan(EntryLayout.firstSerializedRowKey(hash), EntryLayout.endOfSerializedRowKeys(hash))) {
            while (cursor.next()) {
                byte[] rowKey = cursor.key();
                if (key.equals(layout.key(rowKey, cursor.value()))) {
                    return rowKey;
                }
            }
            return null;
        }
    }
}
