package dev.shardleaf.durability.internal;

import dev.shardleaf.core.internal.alert.Alerts;
import dev.shardleaf.durability.internal.disk.Disk;
import dev.shardleaf.durability.internal.disk.DiskException;
import dev.shardleaf.durability.internal.disk.DiskFile;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The files of one store: their names, and the rule that a failed sync stops all writing. The system may have dropped
 * the pages that it could not write, so a second sync would succeed and mean nothing. Thread-safe.
 */
final class Folder {
    static final String LOCK = "shardleaf.lock";
    static final String MANIFEST = "shardleaf.manifest";
    static final String SPARE_MANIFEST = "shardleaf.manifest.spare";
    static final String NEW_MANIFEST = "shardleaf.manifest.new";

    /** The greatest file number, offset or length that a reader accepts. */
    static final long MAX_NUMBER = 999_999_999_999_999L;

    private static final Pattern NUMBERED = Pattern.compile("([0-9]{10}|[1-9][0-9]{10,14})\\.(log|rows)");

    final Disk disk;
    final Path path;
    final long storeId;

    /** The least length of the manifest. While that is being replaced, it is of the shorter one. */
    volatile long manifestBytes = FileId.HEADER_BYTES;

    private final @Nullable Consumer<DiskException> onBadSector;
    private final AtomicReference<DiskUse.Timed> syncs = new AtomicReference<>(DiskUse.Timed.NEVER);

    private volatile @Nullable Throwable stopCause;
    private volatile Disk.@Nullable Lock lock;

    Folder(Disk disk, Path path, long storeId) {
        this(disk, path, storeId, null);
    }

    /**
     * With {@code onBadSector}, its files are {@linkplain #read read} past what the disk cannot read, as a salvage
     * must.
     */
    Folder(Disk disk, Path path, long storeId, @Nullable Consumer<DiskException> onBadSector) {
        this.disk = disk;
        this.path = path;
        this.storeId = storeId;
        this.onBadSector = onBadSector;
    }

    FileId id(FileId.Kind kind, long number) {
        return new FileId(kind, storeId, number);
    }

    Path pathOf(FileId file) {
        return path.resolve(String.format(Locale.ROOT, "%010d.%s", file.number(), suffix(file.kind())));
    }

    /** Returns the size of each log file, or of each file of rows, by its number. */
    NavigableMap<Long, Long> list(FileId.Kind kind) {
        NavigableMap<Long, Long> sizes = new TreeMap<>();
        Objects.requireNonNullElse(disk.list(path), Map.<String, Long>of()).forEach((name, size) -> {
            Matcher numbered = NUMBERED.matcher(name);
            if (numbered.matches() && numbered.group(2).equals(suffix(kind))) {
                sizes.put(Long.parseLong(numbered.group(1)), size);
            }
        });
        return sizes;
    }

    long rowFileBytes() {
        return list(FileId.Kind.ROWS).values().stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    /** Opens a log file or a file of rows, whose absence is damage. */
    FileWindow read(FileId id) {
        try {
            return new FileWindow(disk, pathOf(id), onBadSector);
        } catch (DiskException e) {
            throw list(id.kind()).containsKey(id.number())
                    ? e
                    : DiskException.damaged(pathOf(id), 0, "the file is missing");
        }
    }

    /**
     * Ties the folder to a lock. Once that lock is gone, no file is created or deleted, because another store may have
     * the directory by then.
     */
    void holdBy(Disk.Lock newLock) {
        lock = newLock;
    }

    void checkHeld() {
        Disk.Lock held = lock;
        if (held != null && !held.isInPlace()) {
            throw stop(DiskException.lost(disk.list(path) == null ? path : path.resolve(LOCK)));
        }
    }

    /** Creates a file that holds its header. */
    DiskFile create(Path file, FileId id) {
        checkNotStopped();
        checkHeld();
        DiskFile created = disk.open(file, Disk.Access.CREATE);
        try {
            created.write(0, id.header(), 0, FileId.HEADER_BYTES);
            return created;
        } catch (DiskException e) {
            created.close();
            throw e;
        }
    }

    void delete(FileId.Kind kind, long number) {
        checkHeld();
        disk.delete(pathOf(id(kind, number)));
    }

    void sync(DiskFile file) {
        checkNotStopped();
        long started = System.nanoTime();
        try {
            file.sync();
        } catch (DiskException e) {
            throw stop(e);
        }
        syncs.updateAndGet(before -> before.plusOneSince(started));
    }

    DiskUse.Timed syncs() {
        return Objects.requireNonNull(syncs.get());
    }

    void syncDirectory() {
        checkNotStopped();
        try {
            disk.syncDirectory(path);
        } catch (DiskException e) {
            throw stop(e);
        }
    }

    /** Refuses all later writes, and returns the refusal. */
    synchronized DiskException stop(Throwable cause) {
        if (stopCause == null) {
            stopCause = cause;
            Alerts.DURABILITY.error(String.valueOf(refusal(cause).getMessage()), cause);
        }
        return refusal(stopCause);
    }

    boolean isStopped() {
        return stopCause != null;
    }

    void checkNotStopped() {
        Throwable cause = stopCause;
        if (cause != null) {
            throw refusal(cause);
        }
    }

    /** Throws if a file has been lost, so that even writes which were synced earlier may be gone. */
    void checkNotLost() {
        if (stopCause instanceof DiskException e && e.kind() == DiskException.Kind.LOST) {
            throw refusal(e);
        }
    }

    private DiskException refusal(Throwable cause) {
        if (cause instanceof DiskException e && e.kind() == DiskException.Kind.LOST) {
            return e.reworded("The store in %s takes no more writes. %s".formatted(path, e.getMessage()));
        }
        String message =
                "The store in %s takes no more writes, since it can no longer promise to keep them. Reads go on."
                        + " Close it, mend the cause, and open it again. The cause: %s";
        return DiskException.other(
                path, message.formatted(path, cause instanceof DiskException ? cause.getMessage() : cause), cause);
    }

    private static String suffix(FileId.Kind kind) {
        return kind == FileId.Kind.LOG ? "log" : "rows";
    }
}
