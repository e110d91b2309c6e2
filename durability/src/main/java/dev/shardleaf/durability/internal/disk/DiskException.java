package dev.shardleaf.durability.internal.disk;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A directory cannot do what was asked of it. The message names the cause and the cure. */
public final class DiskException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** What a caller can tell apart. */
    public enum Kind {
        FULL,
        DAMAGED,
        IN_USE,
        /** Something else has taken a file away from an open store, and acknowledged writes with it. */
        LOST,
        OTHER
    }

    private final Kind kind;
    private final String file;
    private final long offset;

    private DiskException(Kind kind, Path file, long offset, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.kind = kind;
        this.file = file.toString();
        this.offset = offset;
    }

    public static DiskException full(Path file, @Nullable Throwable cause) {
        String message = "The disk has no room to write %s. No acknowledged write is lost, and reads go on."
                + " Free some space, and write again.";
        return new DiskException(Kind.FULL, file, 0, message.formatted(file), cause);
    }

    /** The disk is not quite full, but what is left is kept for a checkpoint. */
    public static DiskException keptForCheckpoint(Path directory, long freeBytes, long keptBytes, long wantedBytes) {
        String message =
                "The disk of %s has no room for %,d more bytes: %,d are free, and the store keeps %,d free so that it"
                        + " can write its rows anew and delete its log. No acknowledged write is lost, and reads and removals go on."
                        + " Remove rows or free some space, and write again.";
        return new DiskException(
                Kind.FULL, directory, 0, message.formatted(directory, wantedBytes, freeBytes, keptBytes), null);
    }

    public static DiskException lost(Path file) {
        String message = "%s was deleted, moved, replaced or cut short while the store was open."
                + " Its rows can still be read from the open store: copy them to a new one before you close it.";
        return new DiskException(Kind.LOST, file, 0, message.formatted(file), null);
    }

    /** Returns a failure of this kind, in other words. */
    public DiskException reworded(String message) {
        return new DiskException(kind, file(), offset, message, this);
    }

    public static DiskException damaged(Path file, long offset, String what) {
        return new DiskException(
                Kind.DAMAGED, file, offset, "%s is damaged at offset %d: %s.".formatted(file, offset, what), null);
    }

    public static DiskException inUse(Path directory) {
        String message = "%s is in use by another store, in this process or another. Close that one first.";
        return new DiskException(Kind.IN_USE, directory, 0, message.formatted(directory), null);
    }

    public static DiskException other(Path file, String message, @Nullable Throwable cause) {
        return new DiskException(Kind.OTHER, file, 0, message, cause);
    }

    public Kind kind() {
        return kind;
    }

    public Path file() {
        return Path.of(file);
    }

    /** Returns where in the file the damage starts. */
    public long offset() {
        return offset;
    }
}
