package dev.shardleaf.internal.durable;

import dev.shardleaf.Durability;
import dev.shardleaf.StorageException;
import dev.shardleaf.StoreFullException;
import dev.shardleaf.core.PageMemory;
import dev.shardleaf.core.internal.alert.Alerts;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.sync.Closures;
import dev.shardleaf.durability.internal.Directory;
import dev.shardleaf.durability.internal.DiskUse;
import dev.shardleaf.durability.internal.Log;
import dev.shardleaf.durability.internal.disk.DiskException;
import dev.shardleaf.durability.internal.disk.LocalDisk;
import dev.shardleaf.internal.catalog.Catalog;
import dev.shardleaf.internal.threads.Chore;
import dev.shardleaf.internal.threads.StoreThread;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/** A catalog in a directory, from its recovery to its close. Thread-safe. */
public final class DurableCatalog {
    private static final String PAGE_SIZE = "page size";
    private static final String MEMORY_CAP = "memory cap";
    private static final Duration UPKEEP_INTERVAL = Duration.ofMillis(100);
    private static final Duration MAX_UPKEEP_DELAY = Duration.ofSeconds(10);

    /**
     * How often to check that no file has been taken away. A synced write notices at once that its log file is gone,
     * but other writes do not, and none checks the other files.
     */
    private static final long FILE_CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(300);

    private final DirectorySettings settings;
    private final Directory directory;
    private final StoreLog journal;
    private final Catalog catalog;
    private final List<Chore> chores = new ArrayList<>();
    private final ReentrantLock closing = new ReentrantLock();
    private boolean closed;
    private long filesCheckedAt = System.nanoTime();

    private DurableCatalog(DirectorySettings settings, Directory directory, long maxBytes, int pageBytes) {
        this.settings = settings;
        this.directory = directory;
        this.journal = new StoreLog(settings, directory.secret(), directory.identity());
        this.catalog = recover(maxBytes, pageBytes);
        catalog.keepPagesForReopening();
    }

    /** Opens the store in a directory, or creates one. A page size of 0 stands for the one that it had last. */
    public static DurableCatalog open(DirectorySettings settings, long maxBytes, int pageBytes) {
        try {
            return openDirectory(settings, maxBytes, pageBytes);
        } catch (DiskException e) {
            throw Conversions.failure(e);
        }
    }

    private static DurableCatalog openDirectory(DirectorySettings settings, long maxBytes, int pageBytes) {
        int newPageBytes = pageBytes > 0 ? pageBytes : PageMemory.DEFAULT_PAGE_SIZE;
        Directory directory = settings.readOnly()
                ? Directory.openToRead(settings.disk(), settings.path())
                : Directory.openToWrite(settings.disk(), settings.path(), describe(maxBytes, newPageBytes));
        DurableCatalog opened = null;
        try {
            int stored = (int) setting(directory, PAGE_SIZE, PagePool.MAX_PAGE_BYTES);
            opened = new DurableCatalog(settings, directory, maxBytes, pageBytes > 0 ? pageBytes : stored);
            if (!settings.readOnly()) {
                opened.startWriting(maxBytes);
            }
            return opened;
        } catch (Throwable e) {
            if (opened != null) {
                opened.chores.forEach(Chore::stop);
                opened.catalog.close();
            }
            directory.closeAfter(e);
            throw e;
        }
    }

    /** Returns whether a directory of this machine has no store, not even a damaged one. */
    public static boolean isAbsent(Path path) {
        try {
            return !Directory.holdsStore(new LocalDisk(), path);
        } catch (DiskException e) {
            return false; // Opening it will say what is wrong.
        }
    }

    public Catalog catalog() {
        return catalog;
    }

    public DiskUse use() {
        return directory.use();
    }

    public void checkpoint() {
        whileOpen(() -> journal.upkeep().checkpoint());
    }

    public void backup(Path target) {
        whileOpen(() -> {
            catalog.room().removeExpired(); // Or they would be back if the backup were opened by an earlier clock.
            directory.backup(target);
        });
    }

    public void verifyFiles() {
        whileOpen(directory::verify);
    }

    /** Does at once what the background threads do at intervals. */
    void doChores() {
        whileOpen(this::tendLog);
        whileOpen(() -> journal.upkeep().doWhatIsDue());
    }

    public void close() {
        Closures.refuseIfInside();
        catalog.tables().forEach(table -> table.listeners().flush()); // While they can still checkpoint and back up.
        if (!StoreThread.isCurrent()) {
            closing.lock();
        } else if (!closing.tryLock()) {
            return; // The caller is a listener, and the thread that is closing the store waits for it.
        }
        try {
            if (!closed) {
                closed = true;
                shutDown();
            }
        } finally {
            closing.unlock();
        }
    }

    private Catalog recover(long maxBytes, int pageBytes) {
        try {
            return recover(maxBytes, 0, pageBytes, Recovery::fast);
        } catch (StoreFullException e) {
            long lastCap = setting(directory, MEMORY_CAP, 0);
            long baseBytes = directory.survey().contents().partitions().stream()
                    .mapToLong(Recovery::baseBytes)
                    .sum();
            try {
                if (maxBytes < lastCap && maxBytes < baseBytes) {
                    throw e;
                }
                // Rows that did fit must open, however they pack this time. Writes then wait until the store is under
                // its cap.
                boolean didFit = maxBytes >= lastCap && pageBytes == setting(directory, PAGE_SIZE, 0);
                Catalog recovered = recover(maxBytes, didFit ? maxBytes : 0, pageBytes, Recovery::frugal);
                Alerts.DURABILITY.warn(
                        "The store in %s only just fits a maxMemory of %,d bytes, and so opened slowly. Raise maxMemory."
                                .formatted(settings.path(), maxBytes));
                return recovered;
            } catch (StoreFullException stillFull) {
                String message =
                        "The store in %s does not fit a maxMemory of %,d bytes. It has %,d bytes on the disk, and"
                                + " last had a maxMemory of %,d. Nothing was changed. Raise maxMemory.";
                throw new StoreFullException(message.formatted(settings.path(), maxBytes, use().diskBytes(), lastCap));
            }
        }
    }

    private Catalog recover(long maxBytes, long overdraftBytes, int pageBytes, Consumer<Recovery> way) {
        Catalog fresh = new Catalog(maxBytes, overdraftBytes, pageBytes, journal);
        try {
            way.accept(new Recovery(directory.survey(), fresh, journal, settings.path()));
            return fresh;
        } catch (Throwable e) {
            fresh.close();
            throw e;
        }
    }

    private void startWriting(long maxBytes) {
        Directory.Writing writing = directory.start(new PartitionImages(catalog, journal), settings.checkpointAfter());
        writing.log().appendSettings(describe(maxBytes, catalog.pool().pageSize()));
        Duration interval = settings.syncInterval();
        Chore upkeep = new Chore(
                "checkpoint",
                "checkpoint " + settings.path(),
                Alerts.DURABILITY,
                UPKEEP_INTERVAL,
                MAX_UPKEEP_DELAY,
                this::tendFiles);
        Chore sync = new Chore("sync", "sync " + settings.path(), Alerts.DURABILITY, interval, interval, this::tendLog);
        journal.start(writing, upkeep::wake, sync::wake);
        if (settings.background()) {
            chores.addAll(List.of(upkeep, sync));
            chores.forEach(Chore::start);
        }
    }

    private void tendFiles() {
        if (System.nanoTime() - filesCheckedAt >= FILE_CHECK_NANOS) {
            filesCheckedAt = System.nanoTime();
            journal.upkeep().checkNoFileIsLost();
        }
        journal.upkeep().doWhatIsDue();
    }

    private void tendLog() {
        Log log = journal.log();
        if (!(settings.durability() == Durability.SYNCED && log.wantsToGrow() && log.growAhead())) {
            directory.flush();
        }
    }

    private void shutDown() {
        try {
            if (!settings.readOnly() && !catalog.pool().isStopped()) {
                catalog.room().removeExpired(); // Or they would be back at an open by an earlier clock.
                checkpointIfWorthwhile();
            }
        } finally {
            chores.forEach(Chore::stop);
            catalog.close();
            journal.windUp();
            closeDirectory();
        }
    }

    private void checkpointIfWorthwhile() {
        try {
            journal.upkeep().prepareForClose();
        } catch (DiskException e) {
            Alerts.DURABILITY.warn("Could not checkpoint %s before closing, so its next open will replay the log: %s"
                    .formatted(settings.path(), e.getMessage()));
        }
    }

    /** Closes the directory. In the mode {@code SYNCED}, whatever cannot be written now was never acknowledged. */
    private void closeDirectory() {
        try {
            directory.close();
        } catch (DiskException e) {
            if (e.kind() == DiskException.Kind.LOST) {
                throw new StorageException(
                        "The store is closed, and its directory lacks acknowledged writes: " + e.file()
                                + " was deleted, moved, replaced or cut short. Put it back, or restore a backup.",
                        e);
            }
            boolean isKept = settings.durability() == Durability.SYNCED
                    || (settings.durability() == Durability.WRITTEN && e.kind() == DiskException.Kind.FULL);
            if (!isKept) {
                throw new StorageException(
                        "The store is closed, but its last writes may be lost. " + e.getMessage(), e.getCause());
            }
            Alerts.DURABILITY.warn("Could not finish the log of %s. It has every write that was acknowledged. %s"
                    .formatted(settings.path(), e.getMessage()));
        }
    }

    private void whileOpen(Runnable action) {
        Closures.refuseIfInside();
        catalog.pool().readGate().checkNotClosed();
        Conversions.onDisk(action);
    }

    private static Map<String, String> describe(long maxBytes, int pageBytes) {
        return Map.of(PAGE_SIZE, Integer.toString(pageBytes), MEMORY_CAP, Long.toString(maxBytes));
    }

    /** A salvage may have lost the settings. */
    private static long setting(Directory directory, String name, long otherwise) {
        String value = directory.survey().contents().settings().get(name);
        return value != null && value.matches("[0-9]{1,18}") ? Long.parseLong(value) : otherwise;
    }
}
