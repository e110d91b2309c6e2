package dev.shardleaf.internal.durable;

import dev.shardleaf.Durability;
import dev.shardleaf.durability.internal.disk.Disk;
import dev.shardleaf.durability.internal.disk.LocalDisk;
import java.nio.file.Path;
import java.time.Duration;

/**
 * How a store uses its directory.
 *
 * @param background whether threads of the store's sync and checkpoint; without them, a test decides when
 */
public record DirectorySettings(
        Disk disk,
        Path path,
        boolean readOnly,
        Durability durability,
        Duration syncInterval,
        long checkpointAfter,
        boolean background) {

    /** Returns the settings for a directory of this machine. */
    public static DirectorySettings local(
            Path path, boolean readOnly, Durability durability, Duration syncInterval, long checkpointAfter) {
        return new DirectorySettings(
                new LocalDisk(), checkLocal(path), readOnly, durability, syncInterval, checkpointAfter, true);
    }

    /** Returns the path, made absolute, if it is one of the default file system. */
    public static Path checkLocal(Path path) {
        if (!path.getFileSystem().equals(java.nio.file.FileSystems.getDefault())) {
            throw new IllegalArgumentException(
                    path + " is not in the default file system. Name a directory on a disk.");
        }
        return path.toAbsolutePath();
    }
}
