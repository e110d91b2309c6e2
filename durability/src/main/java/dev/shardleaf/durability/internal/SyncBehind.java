package dev.shardleaf.durability.internal;

import dev.shardleaf.core.internal.sync.Threads;
import dev.shardleaf.durability.internal.disk.DiskException;
import dev.shardleaf.durability.internal.disk.DiskFile;
import org.jspecify.annotations.Nullable;

/**
 * Syncs a growing file on another thread, so that the disk works while its writer does. That keeps the last sync short,
 * and those of the log, which may have to wait for it. A sync that fails stops the {@link Folder}, and so fails the
 * writer's own. One thread at a time.
 */
final class SyncBehind {
    private static final long STEP_BYTES = 8 << 20;

    private final Folder folder;
    private @Nullable Thread running;
    private long startedAt;

    SyncBehind(Folder folder) {
        this.folder = folder;
    }

    /** Takes note of the file's length. It waits if the disk is more than a step behind. */
    void grownTo(DiskFile file, long end) {
        if (end - startedAt >= STEP_BYTES) {
            await();
            folder.checkNotStopped();
            startedAt = end;
            running = new Thread(null, () -> sync(file), "shardleaf-sync-behind", 0, false);
            running.setDaemon(true);
            running.start();
        }
    }

    /** Call it before the file is cut, synced for good or closed. */
    void await() {
        if (running != null) {
            Threads.join(running);
            running = null;
        }
    }

    private void sync(DiskFile file) {
        try {
            folder.sync(file);
        } catch (DiskException e) {
            // The folder has stopped, and tells the writer why.
        }
    }
}
