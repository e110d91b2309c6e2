package dev.shardleaf.durability;

/** Blocks of one partition's rows, end to end in a file of rows. They are applied in order, so a later row wins. */
public record Run(long file, long offset, long bytes, long rows) {
    long end() {
        return offset + bytes;
    }
}
