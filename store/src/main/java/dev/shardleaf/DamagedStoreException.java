package dev.shardleaf;

import java.nio.file.Path;

/**
 * A file of a store is missing, or does not hold what was written to it. {@link Store#salvage} copies the rest. A
 * normal close records where the log ends, so after one, a log of any other length counts as damaged too.
 */
public final class DamagedStoreException extends StorageException {
    private static final long serialVersionUID = 1;

    private final String file;
    private final long offset;

    /** Creates the exception with its message, and the place of the damage. */
    public DamagedStoreException(String message, Path file, long offset) {
        super(message, null);
        this.file = file.toString();
        this.offset = offset;
    }

    /** Returns the damaged file. */
    public Path file() {
        return Path.of(file);
    }

    /** Returns where in the file the damaged piece starts. */
    public long offset() {
        return offset;
    }
}
