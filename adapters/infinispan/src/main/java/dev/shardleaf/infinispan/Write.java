package dev.shardleaf.infinispan;

import dev.shardleaf.Batch;
import dev.shardleaf.Table;
import java.time.Instant;
import org.infinispan.persistence.spi.MarshallableEntry;
import org.jspecify.annotations.Nullable;

/** A put or a removal on its way to the table, and then what became of it. */
final class Write {
    final EntryFormat.Key key;

    /** Null for a removal. */
    final byte @Nullable [] value;

    final Instant deadline;

    /** Whether it comes from a state transfer, and so may be older than what the table has. */
    boolean transferred;

    /** Whether a removal found its key. A batch does not tell, which Infinispan accepts. */
    @Nullable
    Boolean found;

    @Nullable
    Throwable failure;

    private Write(EntryFormat.Key key, byte @Nullable [] value, Instant deadline) {
        this.key = key;
        this.value = value;
        this.deadline = deadline;
    }

    static Write put(EntryFormat<?, ?> format, int segment, MarshallableEntry<?, ?> entry) {
        EntryFormat.Key key = format.encodeKey(segment, entry.getKey());
        // As in MarshallableEntry.isExpired. It is negative for no limit, and for one so far off that the sum
        // overflowed.
        long expiry = entry.expiryTime();
        return new Write(key, format.encodeValue(key, entry), expiry > 0 ? Instant.ofEpochMilli(expiry) : Table.NEVER);
    }

    static Write removal(EntryFormat<?, ?> format, int segment, Object key) {
        return new Write(format.encodeKey(segment, key), null, Table.NEVER);
    }

    int segment() {
        return Segments.of(key.row(), 0);
    }

    int bytes() {
        return key.row().length + (value == null ? 0 : value.length);
    }

    void addTo(Batch<byte[], byte[]> batch) {
        if (value == null) {
            batch.remove(key.row());
        } else {
            batch.put(key.row(), value, deadline);
        }
    }

    void applyTo(Table<byte[], byte[]> table) {
        if (value == null) {
            found = table.remove(key.row());
        } else {
            table.put(key.row(), value, deadline);
        }
    }
}
