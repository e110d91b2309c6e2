package dev.shardleaf.rebalance;

import java.time.Instant;

/** The row that an {@link EntryInitializer} is asked about. It is good only during that call. */
public interface SuppliedRow {
    /** Returns the name of the row's table. */
    String table();

    /** Returns the number of the row's partition. */
    int partition();

    /** Returns a copy of the encoded key. */
    byte[] key();

    /** Returns a copy of the encoded value. */
    byte[] value();

    /** Returns the row's deadline, which may have passed, or {@code Table.NEVER}. */
    Instant deadline();
}
