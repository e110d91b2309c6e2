package dev.shardleaf;

import java.time.Instant;

/**
 * A value, and when it expires.
 *
 * @param value the row's value
 * @param deadline the row's deadline, or {@link Table#NEVER}
 * @param <V> the type of the value
 */
public record Timed<V>(V value, Instant deadline) {}
