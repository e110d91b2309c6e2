package dev.shardleaf;

/**
 * How safe a write to a store with a directory is when the write returns.
 *
 * <p>In every mode, these calls sync before they return, and a sync covers all earlier writes: {@link Store#sync},
 * {@link Store#close}, creating or dropping a table, {@link Partition#own}, {@link Partition#drop},
 * {@link BulkLoad#commit()}, {@link Loader#flush} and {@link Loader#close}.
 *
 * <p>After a crash, each partition has its writes up to some point, in order. For calls that write many rows:
 *
 * <ul>
 *   <li>A transaction or a bulk load is there completely or not at all, across partitions.
 *   <li>A batch's rows for one partition are all there or all missing, unless the batch had to
 *       {@linkplain TableOptions#evictWhenFull(boolean) evict}. For a batch that failed part-way, that applies to the
 *       rows that it had written.
 *   <li>{@link Table#clear} has either cleared a partition or left it unchanged.
 *   <li>{@link Table#removeRange} has removed a first part of the range from each partition.
 *   <li>A {@link Loader} has written everything up to its last flush, and perhaps more.
 * </ul>
 *
 * <p>Reads and backups on other nodes can see a write before it is safe. A write waits until whatever it saw is safe,
 * even if it changed nothing. A {@code computeIfAbsent} on {@link Table#asMap} that finds its key counts as a read.
 */
public enum Durability {
    /** The write is synced to the disk, and survives a power cut. Writers who wait at one time share a sync. */
    SYNCED,

    /**
     * The operating system has the write, so it survives a crash of the process. A power cut can lose the writes of the
     * last {@linkplain Store.Builder#syncInterval sync interval}, and those of a sync that is under way.
     */
    WRITTEN,

    /**
     * Disk space is reserved for the write. Any crash can lose the writes of the last sync interval, and a power cut
     * also those of a sync that is under way.
     */
    BACKGROUND
}
