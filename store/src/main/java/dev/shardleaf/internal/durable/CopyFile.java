package dev.shardleaf.internal.durable;

import dev.shardleaf.StorageException;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.durability.internal.RunFiles;
import dev.shardleaf.durability.internal.RunWriter;
import dev.shardleaf.durability.internal.StoredRun;
import dev.shardleaf.durability.internal.disk.DiskException;
import org.jspecify.annotations.Nullable;

/**
 * A partition that is being received, on its way to the disk: the supplied rows and every change since, as one run. A
 * failure to write it is kept for the transfer, since the writer who meets it may be the host.
 */
final class CopyFile {
    private final StoreLog store;
    private final RunFiles files;
    private final RunWriter writer;
    private @Nullable StoredRun run;
    private volatile @Nullable Throwable failure;

    CopyFile(StoreLog store) {
        this.store = store;
        this.files = store.upkeep().newRunFiles();
        this.writer = files.start();
        store.copies().add(this);
    }

    void add(RowList rows) {
        try {
            if (failure == null) {
                writer.add(rows, 0, rows.size());
            }
        } catch (Throwable e) {
            failure = e;
        }
    }

    void check() {
        Throwable cause = failure;
        if (cause != null) {
            throw cause instanceof DiskException e
                    ? Conversions.failure(e)
                    : new StorageException("The copy could not be written: " + cause, cause);
        }
    }

    /** Ends the run, and makes it survive a crash. */
    void sync() {
        check();
        Conversions.onDisk(() -> {
            run = files.finish(writer);
            files.sync();
        });
    }

    /** Returns the synced run, or null if it has no rows, for an entry to name. */
    @Nullable
    StoredRun keep() {
        files.keep();
        return run;
    }

    void close() {
        store.copies().remove(this);
        files.close();
    }
}
