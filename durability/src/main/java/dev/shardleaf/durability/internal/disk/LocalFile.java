package dev.shardleaf.durability.internal.disk;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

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

    private final @Nullable Object identity;

    /** The file is at least this long, unless something else has cut it. */
    private volatile long writtenEnd;

    LocalFile(Path path, Disk.Access access) throws IOException {
        this.path = path;
        this.syncer = switch (access) {
            case READ -> AsynchronousFileChannel.open(path, READ);
            case WRITE -> AsynchronousFileChannel.open(path, WRITE);
            case CREATE ->
                AsynchronousFileChannel.open(path, Set.of(WRITE, CREATE, TRUNCATE_EXISTING), null, OwnerOnly.file());
        };
        try {
            if (access != Disk.Access.READ) {
                OwnerOnly.restrict(path);
            }
            this.identity = LocalDisk.identityOf(LocalDisk.attributesOf(path));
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
    @SuppressWarnings("NonAtomicVolatileUpdate") // One thread writes.
    public void write(long position, byte[] bytes, int offset, int length) {
        try {
            file.seek(position);
            for (int done = 0; done < length; done += MAX_CALL_BYTES) {
                file.write(bytes, offset + done, Math.min(MAX_CALL_BYTES, length - done));
            }
            writtenEnd = Math.max(writtenEnd, position + length);
        } catch (IOException e) {
            throw LocalDisk.writeFailure(path, e);
        }
    }

    @Override
    @SuppressWarnings("NonAtomicVolatileUpdate")
    public void truncate(long size) {
        try {
            writtenEnd = Math.min(writtenEnd, size);
            file.setLength(size);
        } catch (IOException e) {
            throw LocalDisk.writeFailure(path, e);
        }
    }

    @Override
    public void sync() {
        try {
            syncer.force(false);
            checkInPlace();
        } catch (IOException e) {
            throw LocalDisk.failure("sync", path, e);
        }
    }

    @Override
    public void close() {
        closeQuietly(file);
        closeQuietly(syncer);
    }

    /** The system goes on writing and syncing a file that has been deleted, and no later open would find it. */
    private void checkInPlace() throws IOException {
        long endBefore = writtenEnd;
        BasicFileAttributes found = LocalDisk.attributesOf(path);
        if (found == null || !Objects.equals(identity, LocalDisk.identityOf(found))) {
            throw DiskException.lost(path);
        }
        if (found.size() < Math.min(endBefore, writtenEnd)) { // Another thread may be writing or truncating.
            throw DiskException.lost(path);
        }
    }

    static void closeQuietly(Closeable closeable) {
        try {
            closeable.close();
        } catch (IOException e) {
            // The descriptor is gone either way, and no promise rests on a close.
        }
    }
}
