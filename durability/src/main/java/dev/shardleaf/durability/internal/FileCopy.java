package dev.shardleaf.durability.internal;

import dev.shardleaf.durability.internal.disk.Disk;
import dev.shardleaf.durability.internal.disk.DiskFile;
import java.nio.file.Path;

/** Copies the start of a file. */
final class FileCopy {
    private FileCopy() {}

    /** Copies at most so many bytes into a new file of a folder, and syncs that file. */
    static void copy(Disk disk, Path from, long maxBytes, Folder folder, Path to) {
        try (FileWindow source = new FileWindow(disk, from);
                DiskFile target = folder.disk.open(to, Disk.Access.CREATE)) {
            source.endAt(maxBytes);
            copyFrom(0, source, target);
            folder.sync(target);
        }
    }

    /** Writes the source's bytes from this offset on, to the same offsets of the target. */
    static void copyFrom(long offset, FileWindow source, DiskFile target) {
        for (long next = offset; next < source.size(); next += FileWindow.USUAL_BYTES) {
            int count = (int) Math.min(FileWindow.USUAL_BYTES, source.size() - next);
            int at = source.load(next, count);
            target.write(next, source.bytes(), at, count);
        }
    }
}
