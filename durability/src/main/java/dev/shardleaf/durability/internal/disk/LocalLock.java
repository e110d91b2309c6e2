package dev.shardleaf.durability.internal.disk;

import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The system's lock on a file, which ends with its process. Closing any descriptor of the file would end it too, so a
 * process opens each lock file once, and its other openers are answered from a table.
 */
final class LocalLock implements Disk.Lock {
    private static final Map<Path, LocalLock> HELD = new HashMap<>();

    /** Channels that must never be closed, by us or by the garbage collector. */
    private static final List<AsynchronousFileChannel> STRANDED = new ArrayList<>();

    private final Path path;
    private final AsynchronousFileChannel channel;
    private final boolean shared;
    private final boolean created;
    private final @Nullable Object openedFile;
    private int holders = 1;

    /** Opens the file. Only a test may call this and {@link #tryTake} by themselves. */
    LocalLock(Path path, boolean shared) throws IOException {
        Object existing = identityOf(path);
        this.path = path;
        this.shared = shared;
        this.created = existing == null;
        this.channel = shared
                ? AsynchronousFileChannel.open(path, StandardOpenOption.READ)
                : AsynchronousFileChannel.open(
                        path, Set.of(StandardOpenOption.WRITE, StandardOpenOption.CREATE), null, OwnerOnly.file());
        this.openedFile = created ? identityOf(path) : existing;
    }

    static Disk.@Nullable Lock tryAcquire(Path file, boolean shared) throws IOException {
        Path path = Objects.requireNonNull(file.toAbsolutePath().getParent())
                .toRealPath()
                .resolve(file.getFileName());
        synchronized (HELD) {
            LocalLock held = HELD.get(path);
            if (held != null && held.isInPlace()) {
                return shared && held.shared ? held.share() : null;
            }
            if (shared && !Files.exists(path)) {
                return undo -> {}; // A writer would have created it.
            }
            LocalLock lock = new LocalLock(path, shared);
            return lock.tryTake() ? lock : null;
        }
    }

    private LocalLock share() {
        holders++;
        return this;
    }

    private static @Nullable Object identityOf(Path path) throws IOException {
        return LocalDisk.identityOf(LocalDisk.attributesOf(path));
    }

    boolean tryTake() throws IOException {
        boolean taken;
        try {
            // The last holder may have deleted the file since we opened it. A lock on ours would then keep no one out.
            taken = channel.tryLock(0, Long.MAX_VALUE, shared) != null && isInPlace();
        } catch (OverlappingFileLockException e) {
            // Another class loader's copy of this class holds it. Closing our channel would end its lock, so it stays
            // open.
            STRANDED.add(channel);
            return false;
        } catch (IOException e) {
            LocalFile.closeQuietly(channel);
            throw e;
        }
        if (taken) {
            HELD.put(path, this);
        } else {
            LocalFile.closeQuietly(channel);
        }
        return taken;
    }

    @Override
    public boolean isInPlace() {
        try {
            return openedFile != null && openedFile.equals(identityOf(path));
        } catch (IOException e) {
            return true; // Only a file that is known to be gone is worth stopping a store for.
        }
    }

    @Override
    public void release(boolean undo) {
        synchronized (HELD) {
            if (--holders == 0) {
                if (undo && created && isInPlace()) {
                    path.toFile().delete();
                }
                HELD.remove(path, this);
                LocalFile.closeQuietly(channel);
            }
        }
    }
}
