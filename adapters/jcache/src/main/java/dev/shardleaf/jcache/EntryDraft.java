package dev.shardleaf.jcache;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An entry as it was read, and what is to become of it. Nothing is written until {@link EntryUpdates} commits it. For one thread. */
final class EntryDraft<K, V> {
    enum Outcome {
        UNCHANGED,
        ACCESSED,
        LOADED,
        PUT,
        REMOVED
    }

    private final EntryTable<K, V> table;
    private final K key;
    private final byte @Nullable [] oldRow;
    private byte @Nullable [] rowKey;
    private byte @Nullable [] newRow;
    private @Nullable V oldValue;
    private @Nullable V newValue;
    private Outcome outcome = Outcome.UNCHANGED;

    EntryDraft(EntryTable<K, V> table, K key, byte @Nullable [] rowKey, byte @Nullable [] oldRow) {
        this.table = table;
        this.key = key;
        this.rowKey = rowKey;
        this.oldRow = oldRow;
    }

    K key() {
        return key;
    }

    Outcome outcome() {
        return outcome;
    }

    boolean existed() {
        return oldRow != null;
    }

    @Nullable
    V oldValue() {
        if (oldValue == null && rowKey != null && oldRow != null) {
            oldValue = table.value(rowKey, oldRow);
        }
        return oldValue;
    }

    V newValue() {
        return Objects.requireNonNull(newValue);
    }

    /** Returns whether the entry had this value. If it had another, that counts as an access. */
    boolean matches(V expected) {
        boolean matches = Objects.deepEquals(expected, oldValue());
        if (!matches) {
            access();
        }
        return matches;
    }

    void access() {
        if (existed()) {
            outcome = Outcome.ACCESSED;
        }
    }

    void put(V value) {
        set(value, Outcome.PUT);
    }

    /** Like a put that is neither counted nor written through. */
    void load(V value) {
        set(value, Outcome.LOADED);
    }

    void remove() {
        outcome = Outcome.REMOVED;
    }

    void discard() {
        outcome = Outcome.UNCHANGED;
    }

    /** Is null for a serialized key that has no row and gets none. */
    byte @Nullable [] rowKey() {
        return rowKey;
    }

    byte[] newRow() {
        return Objects.requireNonNull(newRow);
    }

    boolean wasRead(byte[] row) {
        return Arrays.equals(row, oldRow);
    }

    /** Encodes at once, so that a value which cannot be stored never reaches a writer. */
    private void set(V value, Outcome how) {
        EntryLayout.Address address = rowKey != null && oldRow != null
                ? EntryLayout.addressOf(rowKey, oldRow)
                : table.layout().addressOf(key);
        newRow = table.layout().rowValue(address, value);
        rowKey = address.rowKey();
        newValue = value;
        outcome = how;
    }
}
