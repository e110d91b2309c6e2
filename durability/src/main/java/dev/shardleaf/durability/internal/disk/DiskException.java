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
