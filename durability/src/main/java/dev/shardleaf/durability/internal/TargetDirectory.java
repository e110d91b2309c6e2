package dev.shardleaf.durability.internal;

import dev.shardleaf.durability.internal.disk.Disk;
import dev.shardleaf.durability.internal.disk.DiskException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The new directory of a backup or a salvage. Its manifest is written last, so a part of one never opens. */
final class TargetDirectory {
    private TargetDirectory() {}

    /** Has a directory filled, which must be empty or missing. If that fails, it is emptied again. */
    static void fill(Folder folder, Runnable filler) {
        Disk disk = folder.disk;
        if (disk.list(folder.path) == null) {
            disk.createDirectory(folder.path);
        }
        Disk.Lock lock = Directory.lock(disk, folder.path, false);
        boolean filled = false;
        try {
            checkEmpty(folder);
            fillOrEmpty(folder, filler);
            filled = true;
        } finally {
            lock.release(!filled);
        }
    }

    private static void checkEmpty(Folder folder) {
        Map<String, Long> existing = Objects.requireNonNullElse(folder.disk.list(folder.path), Map.of());
        if (!Set.of(Folder.LOCK, "lost+found").containsAll(existing.keySet())) {
            throw DiskException.other(
                    folder.path, folder.path + " is not empty. Name an empty or a new directory.", null);
        }
    }

    private static void fillOrEmpty(Folder folder, Runnable filler) {
        try {
            filler.run();
            Manifest.renewSpare(folder);
            folder.syncDirectory();
        } catch (Throwable e) {
            empty(folder);
            throw e;
        }
    }

    private static void empty(Folder folder) {
        try {
            for (String name : List.of(Folder.MANIFEST, Folder.SPARE_MANIFEST, Folder.NEW_MANIFEST)) {
                folder.disk.delete(folder.path.resolve(name));
            }
            for (FileId.Kind kind : List.of(FileId.Kind.LOG, FileId.Kind.ROWS)) {
                folder.list(kind).keySet().forEach(number -> folder.delete(kind, number));
            }
        } catch (DiskException e) {
            // The failure that led here says more.
        }
    }
}
