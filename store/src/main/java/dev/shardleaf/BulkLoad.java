package dev.shardleaf;

import dev.shardleaf.internal.TypedBulkLoad;
import java.time.Instant;

/**
 * Loads any number of rows into a table, all or none, whether or not the table has rows. Thread-safe: give each thread
 * a {@link Writer}, close those, and {@link #commit}. Until then the rows are invisible and block no one.
 *
 * <p>Each row has an <i>ordinal</i>, such as its line number in a file. Ordinals alone decide which row of a repeated
 * key is the first, so if they are distinct, the result does not depend on thread timing. A row that the table has at
 * the commit comes before all others.
 *
 * <p>Until the commit ends, the store's cap must hold every row of the load, repeats included, and the rows that they
 * replace. Each loaded row takes 16 bytes more, and in a tree a copy of its key. The heap needs about 12 MiB for each
 * thread, however many rows there are. A load can leave a partly filled page in each partition, which later writes
 * fill, so use a batch for a few rows.
 *
 * <p>In a directory, a load bypasses the log and writes each row once. Backups on other nodes receive it as ordinary
 * changes, so a load that is larger than a transfer's {@code maxBacklogBytes} makes that transfer start over or fail.
 *
 * <p>If a call fails for lack of memory, because of a partition's state or in a partitioner, the load is rolled back,
 * and {@code put} and {@code commit} throw that failure from then on. A closure may not use a load of its own store.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
public sealed interface BulkLoad<K, V> extends AutoCloseable permits TypedBulkLoad {
    /** The greatest ordinal; the least is 0. */
    long MAX_ORDINAL = (1L << 40) - 1;

    /** What to do with a key that comes more than once, or that the table already has. */
    enum OnDuplicate {
        /** Load nothing, and throw {@link DuplicateKeyException}. */
        FAIL,
        /** Keep the table's row, or else the one with the least ordinal. */
        FIRST,
        /** Keep the row with the greatest ordinal, in place of the table's. */
        LAST
    }

    /**
     * Takes rows from one thread at a time.
     *
     * @param <K> the type of the keys
     * @param <V> the type of the values
     */
    sealed interface Writer<K, V> extends AutoCloseable permits TypedBulkLoad.TypedWriter {
        /** Takes a row with the ordinal after this writer's last, or 0 for its first. */
        void put(K key, V value);

        /** Takes a row, which is encoded before this returns. A row that a codec or a limit refuses is left out. */
        void put(K key, V value, long ordinal);

        /** Like {@link #put(Object, Object)}, with a deadline in place of the table's time to live. */
        void put(K key, V value, Instant deadline);

        /** Like {@link #put(Object, Object, long)}, with a deadline in place of the table's time to live. */
        void put(K key, V value, long ordinal, Instant deadline);

        /** Hands the last rows to the load. It does nothing if the writer is closed or the load has ended. */
        @Override
        void close();
    }

    /** Returns a new writer. It must be closed before the commit. */
    Writer<K, V> writer();

    /** Like {@link #commit(int)}, with a thread for each processor. */
    long commit();

    /**
     * Puts the rows into the table, ends the load, and returns how many keys were added or replaced. If this throws,
     * the table is as it was. Other writers of the same partitions wait meanwhile. Readers go on, and see each key old
     * or new; they may glimpse rows that are taken back because memory or disk ran out, but none of a load that fails
     * for a repeated key.
     *
     * @param threads the most threads to work on, the caller's included
     * @throws DuplicateKeyException for the repeat with the least ordinal, if repeats are to fail
     * @throws PartitionStateException if a partition that has rows in the load is not {@code OWNING}
     * @throws IllegalStateException if a writer is still open; the load then stays open too
     */
    long commit(int threads);

    /** Frees the rows, unless they were committed. A load that is abandoned frees them when it is garbage collected. */
    @Override
    void close();
}
