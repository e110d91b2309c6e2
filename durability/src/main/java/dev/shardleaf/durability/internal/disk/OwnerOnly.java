package dev.shardleaf.durability.internal.disk;

import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/**
 * Keeps other users out of what a store creates. Windows has no such modes: a file there inherits its directory's
 * access list.
 */
final class OwnerOnly {
    private static final boolean POSIX =
            FileSystems.getDefault().supportedFileAttributeViews().contains("posix");
    private static final Set<PosixFilePermission> FILE_MODE = PosixFilePermissions.fromString("rw-------");

    private OwnerOnly() {}

    static FileAttribute<?>[] file() {
        return attributes(FILE_MODE);
    }

    static FileAttribute<?>[] directory() {
        return attributes(PosixFilePermissions.fromString("rwx------"));
    }

    /** Restricts a file that is about to be written, since a copy may have given it a wider mode. */
    static void restrict(Path file) {
        try {
            if (POSIX) {
                Files.setPosixFilePermissions(file, FILE_MODE);
            }
        } catch (IOException e) {
            // It is another user's, or its file system has no modes. Either way, the mode is not ours to choose.
        }
    }

    private static FileAttribute<?>[] attributes(Set<PosixFilePermission> mode) {
        return POSIX ? new FileAttribute<?>[] {PosixFilePermissions.asFileAttribute(mode)} : new FileAttribute<?>[0];
    }
}
