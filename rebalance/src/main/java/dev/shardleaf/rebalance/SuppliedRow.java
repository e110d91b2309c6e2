package dev.shardleaf.rebalance;

import java.time.Instant;

/**
 * The row that an {@link EntryInitializer} is asked about. It is good only during that call. Later versions may add
 * methods, so do not implement it.
 */
public interface SuppliedRow {
    /** Returns the name of the row's table. */
    String table();

    /** Returns the number of the row's partition. */
    int partition();

    /** Returns a copy of the key's bytes, for {@link dev.shardleaf.Codec#fromBytes}. */
    byte[] key();

    /** Returns a copy of the value's bytes. */
    byte[] value();

    /** Returns the row's deadline, which may have passed, or {@code Table.NEVER}. */
    Instant deadline();
}
