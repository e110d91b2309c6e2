package dev.shardleaf.durability.internal.disk;

/** An open file. One thread at a time, except that another may {@link #sync}. */
public interface DiskFile extends AutoCloseable {
    long size();

    /** Reads exactly so many bytes. */
    void read(long position, byte[] bytes, int offset, int length);

    /** Writes all of the bytes. If it fails, some may have been written. */
    void write(long position, byte[] bytes, int offset, int length);

    void truncate(long size);

    /**
     * Makes what was written before this call survive a power cut. It fails if the file is no longer under its name.
     */
    void sync();

    /** Never fails: what matters has been synced. */
    @Override
    void close();
}
