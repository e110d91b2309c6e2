package dev.shardleaf.durability.internal;

/**
 * Blocks of one partition's rows, end to end in a file of rows. They are applied in order, so a later row wins.
 *
 * @param distinct whether it is known that no key comes twice, so that any order will do
 */
public record Run(long file, long offset, long bytes, long rows, boolean distinct) {
    /** The row count of a piece of a run. */
    static final long UNCOUNTED = -1;

    /** Returns this run, as one in which no key comes twice. */
    public Run asDistinct() {
        return new Run(file, offset, bytes, rows, true);
    }

    long end() {
        return offset + bytes;
    }
}
