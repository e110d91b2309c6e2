package dev.shardleaf.durability.internal;

import dev.shardleaf.durability.internal.disk.DiskException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/**
 * Deletes the files that no recovery would read, and tracks the sizes of the others. A byte of a file is <em>dead</em>
 * once it is in no run that a recovery needs. A sweep is a job of {@link Upkeep}, and only such a job may ask about
 * single files. The other methods are thread-safe.
 */
final class FileSweeper {
    /** Most file systems give a file its room in blocks of this size. */
    static final int BLOCK_BYTES = 4096;

    private final Folder folder;
    private final Log log;
    private final RowFileNumbers numbers;

    // As of the last sweep.
    private final Set<Long> mostlyDeadFiles = new HashSet<>();
    private final Set<Long> partlyDeadFiles = new HashSet<>();
    private Map<Long, Long> runEnds = Map.of();
    private long deadBytes;
    private volatile long looseBytes;
    private volatile long keptBytes;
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

    /** Returns the size of the files that hold a run which a recovery needs. */
    long keptBytes() {
        return keptBytes;
    }

    /** Returns how many of the {@link #keptBytes} are dead, or in runs that may repeat keys. */
    long looseBytes() {
        return looseBytes;
    }

    /** Returns the files in which more bytes are dead than alive. */
    Set<Long> mostlyDeadFiles() {
        return Set.copyOf(mostlyDeadFiles);
    }

    /** Returns how many bytes of those files are dead. */
    long deadBytes() {
        return deadBytes;
    }

    /** Returns the files that a checkpoint must empty to leave no garbage at all. */
    Set<Long> filesWithGarbage() {
        Set<Long> files = new HashSet<>(log.inspect(Contents::filesWithStaleRows));
        files.addAll(partlyDeadFiles);
        return files;
    }

    void sweep(long firstLog) {
        wanted = false;
        // In this order: a file is claimed before it exists, and named by an entry before it is released.
        Map<Long, Long> sizes = folder.list(FileId.Kind.ROWS);
        sizes.keySet().removeAll(numbers.claimed());
        List<StoredRun> runs = log.inspect(contents -> contents.runs().toList());
        Map<Long, Long> liveBytes = new TreeMap<>();
        runs.forEach(run -> liveBytes.merge(run.file(), run.bytes(), Long::sum));
        try {
            log.awaitSynced(); // Until then, a crash could bring back the runs that were just given up.
        } catch (DiskException e) {
            wanted = true;
            throw e;
        }
        folder.checkNotStopped();
        runEnds = StoredRun.endsByFile(runs);
        for (long number : folder.list(FileId.Kind.LOG).headMap(firstLog).keySet()) {
            folder.delete(FileId.Kind.LOG, number);
        }
        for (long number : sizes.keySet()) {
            if (!liveBytes.containsKey(number)) {
                folder.delete(FileId.Kind.ROWS, number);
            }
        }
        takeAccount(sizes, liveBytes);
    }

    /** Stops the store if something else has deleted or cut a file that a recovery needs. */
    void checkNoneIsLost(long firstLog) {
        folder.checkHeld();
        Map<Path, Long> leastSizes = new HashMap<>();
        for (long number = firstLog; number <= log.lastFile(); number++) {
            leastSizes.put(folder.pathOf(folder.id(FileId.Kind.LOG, number)), (long) FileId.HEADER_BYTES);
        }
        runEnds.forEach((number, end) -> leastSizes.put(folder.pathOf(folder.id(FileId.Kind.ROWS, number)), end));
        // In this order, since a writer may replace the manifest meanwhile, but only with a shorter one.
        Map<String, Long> sizes = Objects.requireNonNullElse(folder.disk.list(folder.path), Map.of());
        leastSizes.put(folder.path.resolve(Folder.MANIFEST), folder.manifestBytes);
        leastSizes.forEach((file, least) -> {
            if (sizes.getOrDefault(String.valueOf(file.getFileName()), 0L) < least) {
                throw folder.stop(DiskException.lost(file));
            }
        });
        log.checkNotCut();
    }

    private void takeAccount(Map<Long, Long> sizes, Map<Long, Long> liveBytes) {
        mostlyDeadFiles.clear();
        partlyDeadFiles.clear();
        deadBytes = 0;
        long kept = 0;
        long loose = log.inspect(contents -> contents.partitions().stream()
                .mapToLong(StoredPartition::repeatingBytes)
                .sum());
        for (long stale : log.inspect(Contents::filesWithStaleRows)) {
            // The rest of its last block, which is most of what a load of a few rows takes.
            loose += Math.floorMod(-sizes.getOrDefault(stale, 0L), BLOCK_BYTES);
        }
        for (Map.Entry<Long, Long> file : liveBytes.entrySet()) {
            long live = file.getValue();
            long dead = Math.max(0, sizes.getOrDefault(file.getKey(), 0L) - FileId.HEADER_BYTES - live);
            kept += live + dead;
            loose += dead;
            if (dead > 0) {
                partlyDeadFiles.add(file.getKey());
            }
            if (dead > live) {
                mostlyDeadFiles.add(file.getKey());
                deadBytes += dead;
            }
        }
        keptBytes = kept;
        looseBytes = loose;
        rowFileBytes = folder.rowFileBytes();
    }
}
