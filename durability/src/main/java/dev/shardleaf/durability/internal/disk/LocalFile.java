package dev.shardleaf.durability.internal.disk;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * A file that callers' own threads can use. An interrupt would close a {@code FileChannel} for all of them, so it reads
 * and writes through a {@link RandomAccessFile} and syncs through an {@link AsynchronousFileChannel}. Both ignore
 * interrupts, and the channel's {@code force} runs on the calling thread.
 */
final class LocalFile implements DiskFile {
    /** The JDK copies each call's bytes through a native buffer of their size. */
    private static final int MAX_CALL_BYTES = 256 << 10;

    private final Path path;
    private final RandomAccessFile file;
    private final AsynchronousFileChannel syncer;

    LocalFile(Path path, Disk.Access access) throws IOException {
        this.path = path;
        this.syncer = switch (access) {
            case READ -> AsynchronousFileChannel.open(path, StandardOpenOption.READ);
            case WRITE -> AsynchronousFileChannel.open(path, StandardOpenOption.WRITE);
            case CREATE ->
                AsynchronousFileChannel.open(
                        path,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.CREATE,
                        StandardOpenOption.TRUNCATE_EXISTING);
        };
        try {
            this.file = new RandomAccessFile(path.toFile(), access == Disk.Access.READ ? "r" : "rw");
        } catch (IOException e) {
            closeQuietly(syncer);
            throw e;
        }
    }

    @Override
    public long size() {
        try {
            return file.length();
        } catch (IOException e) {
            throw LocalDisk.failure("read", path, e);
        }
    }

    @Override
    public void read(long position, byte[] bytes, int offset, int length) {
        try {
            file.seek(position);
            for (int done = 0; done < length; done += MAX_CALL_BYTES) {
                file.readFully(bytes, offset + done, Math.min(MAX_CALL_BYTES, length - done));
            }
        } catch (IOException e) {
            throw LocalDisk.failure("read", path, e);
        }
    }

    @Override
    public void write(long position, byte[] bytes, int offset, int length) {
        try {
            file.seek(position);
            for (int done = 0; done < length; done += MAX_CALL_BYTES) {
                file.write(bytes, offset + done, Math.min(MAX_CALL_BYTES, length - done));
            }
        } catch (IOException e) {
            throw LocalDisk.writeFailure(path, e);
        }
    }

    @Override
    public void truncate(long size) {
        try {
            file.setLength(size);
        } catch (IOException e) {
            throw LocalDisk.writeFailure(path, e);
        }
    }

    @Override
    public void sync() {
        try {
            syncer.force(false);
        } catch (IOException e) {
            throw LocalDisk.failure("sync", path, e);
        }
    }

    @Override
    public void close() {
        closeQuietly(file);
        closeQuietly(syncer);
    }

    static void closeQuietly(Closeable closeable) {
        try {
            closeable.close();
        } catch (IOException e) {
            // The descriptor is gone either way, and no promise rests on a close.
        }
    }
}
