package dev.shardleaf.durability.internal;

import dev.shardleaf.core.internal.alert.Alerts;
import dev.shardleaf.core.internal.row.KeyedHash;
import dev.shardleaf.durability.internal.disk.Disk;
import dev.shardleaf.durability.internal.disk.DiskException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A store's directory, held against other openers. Opening reads it and changes nothing; only {@link #start}, once the
 * rows have been recovered, cuts off a torn tail and deletes what a crash left behind.
 */
public final class Directory {
    /** The parts that write. */
    public record Writing(Log log, Upkeep upkeep, Admission admission) {}

    private final Disk.Lock lock;
    private final Survey survey;
    private final Folder folder;
    private final long rowFileBytes;
    private @Nullable Writing writing;

    private Directory(Disk.Lock lock, Survey survey) {
        this.lock = lock;
        this.survey = survey;
        this.folder = survey.folder;
        this.rowFileBytes = folder.rowFileBytes();
    }

    /** Opens the store in a directory, which others may then read but not write. */
    public static Directory openToRead(Disk disk, Path path) {
        if (!holdsStore(disk, path)) {
            throw noStore(path);
        }
        return open(disk, path, true, () -> {});
    }

    /** Opens the store in a directory, or creates an empty one with these settings. */
    public static Directory openToWrite(Disk disk, Path path, Map<String, String> settings) {
        if (disk.list(path) == null) {
            disk.createDirectory(path);
        }
        return open(disk, path, false, () -> {
            if (!holdsStore(disk, path)) {
                Folder folder = newFolder(disk, path);
                Contents contents = new Contents();
                settings.forEach(contents::setting);
                LogFile.create(folder, 1, 0).close();
                Manifest.write(folder, contents, 1, null);
            }
        });
    }

    private static Directory open(Disk disk, Path path, boolean shared, Runnable prepare) {
        Disk.Lock lock = lock(disk, path, shared);
        try {
            prepare.run();
            return new Directory(lock, Survey.of(disk, path, null));
        } catch (Throwable e) {
            lock.release(true);
            throw e;
        }
    }

    /**
     * Returns what the directory held when it was opened. Once it is started, only the log may look at the contents.
     */
    public Survey survey() {
        return survey;
    }

    /** Returns a hash that is keyed by the store's random id, which only those who can read its files know. */
    public KeyedHash secret() {
        return new KeyedHash(folder.storeId, 0);
    }

    /** Returns a number that identifies this directory. No backup of it, and no other store, has the same one. */
    public long identity() {
        byte[] backupId =
                survey().contents().settings().getOrDefault(Backup.ID, "").getBytes(StandardCharsets.UTF_8);
        return secret().of(backupId, 0, backupId.length);
    }

    /** Readies a directory that was opened to write. */
    public Writing start(Images images, long checkpointAfter) {
        noteUncleanEnd();
        folder.holdBy(lock);
        folder.manifestBytes = Objects.requireNonNullElse(folder.disk.list(folder.path), Map.<String, Long>of())
                .getOrDefault(Folder.MANIFEST, folder.manifestBytes);
        // After a crash of the process, what we have read may not be on the disk yet.
        folder.syncDirectory();
        if (survey.tails.size() > 1 && survey.tail().end() == FileId.HEADER_BYTES) {
            // Nor may the END of the file before, which must be synced before this one gets its first frame.
            LogFile.resume(folder, survey.tails.get(survey.tails.size() - 2), () -> {})
                    .close();
        }
        // Not now, because a store on a full disk must still open.
        Runnable reopen = survey.wasClosedCleanly ? () -> Manifest.setClosedAt(folder, null) : () -> {};
        Log log = new Log(folder, survey.contents(), LogFile.resume(folder, survey.tail(), reopen));
        try {
            Upkeep upkeep = new Upkeep(survey, log, images, checkpointAfter);
            Manifest.renewSpare(folder);
            upkeep.sweep();
            writing = new Writing(log, upkeep, new Admission(log, upkeep));
            return writing;
        } catch (Throwable e) {
            log.close();
            throw e;
        }
    }

    /** Syncs the log, and writes a frame that records the sync. Call it at intervals. */
    public void flush() {
        Objects.requireNonNull(writing).log().flush();
    }

    public DiskUse use() {
        return writing != null
                ? writing.upkeep().use()
                : DiskUse.atRest(survey.logBytes() + rowFileBytes, survey.logBytes());
    }

    /** Reads all that a recovery would, and throws if any of it is damaged. */
    public void verify() {
        atOnePoint((firstLog, cut) -> Survey.of(folder.disk, folder.path, cut).readAll((partition, rows) -> {}));
    }

    /** Copies the store, as it is at one point of its log, into an empty directory, and checks the copy. */
    public void backup(Path target) {
        atOnePoint((firstLog, cut) -> {
            try {
                Backup.copy(folder, firstLog, cut, target);
            } catch (DiskException e) {
                if (e.kind() == DiskException.Kind.DAMAGED) {
                    verify(); // Names our own file, if that is where the damage came from.
                }
                throw e;
            }
        });
    }

    /** Syncs the log and lets go of the directory. One that was never started is left as it was found. */
    public void close() {
        try {
            if (writing != null) {
                writing.upkeep().close();
            }
        } finally {
            lock.release(writing == null);
        }
    }

    /** Closes the directory because of a failure, which is the one that the caller must see. */
    public void closeAfter(Throwable failure) {
        try {
            close();
        } catch (DiskException e) {
            failure.addSuppressed(e);
        }
    }

    /** Warns if the store had crashed. A clean close trims the log, so only a crash leaves bytes after its end. */
    private void noteUncleanEnd() {
        LogScan.Tail tail = survey.tail();
        if (folder.list(FileId.Kind.LOG).getOrDefault(tail.file(), 0L) > tail.end()) {
            String message = "The store in %s was not closed cleanly. It has been recovered from %,d bytes of log;"
                    + " writes that had not been synced may be lost.";
            Alerts.DURABILITY.warn(message.formatted(folder.path, survey.logBytes()));
        }
    }

    /** Gives an action the first log file and the end of the log, and deletes no file while it runs. */
    private void atOnePoint(BiConsumer<Long, Cut> action) {
        Writing parts = writing;
        if (parts == null) {
            List<StoredRun> runs = survey.contents().runs().toList();
            action.accept(
                    survey.firstLog, new Cut(survey.tail().file(), survey.tail().end(), runs));
        } else {
            Upkeep upkeep = parts.upkeep();
            upkeep.exclusively(
                    () -> action.accept(upkeep.firstLog(), parts.log().cut()));
        }
    }

    static Disk.Lock lock(Disk disk, Path path, boolean shared) {
        Disk.Lock lock = disk.tryLock(path.resolve(Folder.LOCK), shared);
        if (lock == null) {
            throw DiskException.inUse(path);
        }
        return lock;
    }

    static Folder newFolder(Disk disk, Path path) {
        return new Folder(disk, path, new SecureRandom().nextLong());
    }

    static DiskException noStore(Path path) {
        return DiskException.other(path, path + " holds no Shardleaf store. Check the path.", null);
    }

    /**
     * Returns whether the directory holds a store, and throws if it holds only part of one. A crash during creation
     * leaves at most the first log file's header, which counts as no store.
     */
    public static boolean holdsStore(Disk disk, Path path) {
        Map<String, Long> names = Objects.requireNonNullElse(disk.list(path), Map.of());
        if (names.containsKey(Folder.MANIFEST)) {
            return true;
        }
        Folder folder = new Folder(disk, path, 0);
        Map<Long, Long> logs = folder.list(FileId.Kind.LOG);
        logs.computeIfPresent(1L, (number, size) -> size <= FileId.HEADER_BYTES ? null : size);
        if (!logs.isEmpty() || !folder.list(FileId.Kind.ROWS).isEmpty() || names.containsKey(Folder.SPARE_MANIFEST)) {
            throw DiskException.damaged(path.resolve(Folder.MANIFEST), 0, "the file is missing, and others are there");
        }
        return false;
    }
}
