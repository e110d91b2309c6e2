package dev.shardleaf.durability.internal;

import dev.shardleaf.durability.internal.disk.DiskException;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;

/**
 * Deletes the files that no recovery would read, and finds the files of rows that are mostly dead. It sweeps as a job of {@link Upkeep},
 * and only such a job may ask about dead bytes. The rest is thread-safe.
 */
final class FileSweeper {
    private final Folder folder;
    private final Log log;
    private final RowFileNumbers numbers;
    private final Set<Long> mostlyDeadFiles = new HashSet<>();
    private long deadBytes;
    private volatile long rowFileBytes;
    private volatile boolean wanted;

    FileSweeper(Folder folder, Log log) {
        this.folder = folder;
        this.log = log;
        NavigableMap<Long, Long> files = folder.list(FileId.Kind.ROWS);
        this.numbers = new RowFileNumbers(files.isEmpty() ? 0 : files.lastKey());
    }

    /** Returns files that no sweep touches until they are closed. */
    RunFiles newRunFiles() {
        return new RunFiles(folder, numbers);
    }

    void want() {
        wanted = true;
    }

    boolean isWanted() {
        return wanted;
    }

    /** Returns the size of all files of rows. */
    long rowFileBytes() {
        try {
            return wanted ? folder.rowFileBytes() : rowFileBytes;
        } catch (DiskException e) {
            return rowFileBytes; // The other figures are wanted most when the disk fails.
        }
    }

    /** Returns the files in which, at the last sweep, more bytes were dead than alive. */
    Set<Long> mostlyDeadFiles() {
        return Set.copyOf(mostlyDeadFiles);
    }

    /** Returns how many bytes of those files were dead. */
    long deadBytes() {
        return deadBytes;
    }

    void sweep(long firstLog) {
        wanted = false;
        // In this order: a file is claimed before it exists, and named by an entry before it is released.
        Map<Long, Long> sizes = folder.list(FileId.Kind.ROWS);
        sizes.keySet().removeAll(numbers.claimed());
        Map<Long, Long> liveBytes = log.inspect(Contents::liveBytesByFile);
        try {
            log.awaitSynced(); // Until then, a crash could bring back the runs that were just given up.
        } catch (DiskException e) {
            wanted = true;
            throw e;
        }
        folder.checkNotStopped();
        for (long number : folder.list(FileId.Kind.LOG).headMap(firstLog).keySet()) {
            folder.delete(FileId.Kind.LOG, number);
        }
        for (long number : sizes.keySet()) {
            if (!liveBytes.containsKey(number)) {
                folder.delete(FileId.Kind.ROWS, number);
            }
        }
        findMostlyDeadFiles(sizes, liveBytes);
        rowFileBytes = folder.rowFileBytes();
    }

    private void findMostlyDeadFiles(Map<Long, Long> sizes, Map<Long, Long> liveBytes) {
        mostlyDeadFiles.clear();
        deadBytes = 0;
        liveBytes.forEach((number, live) -> {
            long dead = sizes.getOrDefault(number, 0L) - FileId.HEADER_BYTES - live;
            if (dead > live) {
                mostlyDeadFiles.add(number);
                deadBytes += dead;
            }
        });
    }
}
