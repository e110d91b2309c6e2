package dev.shardleaf;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What happened to one key.
 *
 * @param cause why it changed
 * @param partition the number of the key's partition
 * @param key the key
 * @param value the value that was put, or null if the row was removed, expired or was evicted
 * @param previous the value that the key had before, or null if a put found the key absent
 * @param deadline the deadline of the row that was put, or else of the row that is gone; {@link Table#NEVER} for none
 * @param <K> the type of the key
 * @param <V> the type of the values
 */
public record Change<K, V>(
        Cause cause,
        int partition,
        K key,
        @Nullable V value,
        @Nullable V previous,
        Instant deadline) {
    /** Why a key changed. */
    public enum Cause {
        /** A writer gave it a value. */
        PUT,
        /** A writer removed it. */
        REMOVED,
        /** Its deadline had passed. */
        EXPIRED,
        /** The store needed its memory. */
        EVICTED
    }
}
