package dev.shardleaf.durability.internal.disk;

import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A file system. Every failure is a {@link DiskException}, and no call is interruptible. Thread-safe. */
public interface Disk {
    /** How a file is opened. */
    enum Access {
        READ,
        WRITE,
        /** Writes a file that starts empty, whether or not there was one. */
        CREATE
    }

    /** Keeps other openers out of a directory until it is closed. */
    interface Lock {
        /** Lets go. With {@code undo}, a file that was created for the lock is deleted. */
        void release(boolean undo);

        /** Returns false if the locked file has been deleted or replaced, so that the lock keeps no one out. */
        default boolean isInPlace() {
            return true;
        }
    }

    /** Returns the size of each file in a directory by its name, or null if there is no such directory. */
    @Nullable
    Map<String, Long> list(Path directory);

    /** Creates a directory and its parents, so that they survive a crash. */
    void createDirectory(Path directory);

    DiskFile open(Path file, Access access);

    /** Renames a file in one step, replacing any that has the new name. */
    void rename(Path from, Path to);

    /** Deletes a file if it exists. */
    void delete(Path file);

    /** Makes the directory's creations, renames and deletions so far survive a crash. */
    void syncDirectory(Path directory);

    /**
     * Locks a file against other processes and this one, or returns null if it is taken. A shared lock creates nothing.
     */
    @Nullable
    Lock tryLock(Path file, boolean shared);

    long usableBytes(Path directory);
}
