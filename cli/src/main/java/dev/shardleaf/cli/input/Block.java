package dev.shardleaf.cli.input;

import java.util.Arrays;

/** Whole records of a file. It is reused, and grows only for a record that is larger than itself. */
final class Block {
    private final byte[] usualBytes;

    byte[] bytes;
    int length;
    long firstLine;

    Block(int capacity) {
        this(new byte[capacity]);
    }

    private Block(byte[] usualBytes) {
        this.usualBytes = usualBytes;
        bytes = usualBytes;
    }

    static Block of(byte[] records, long firstLine) {
        var block = new Block(records);
        block.length = records.length;
        block.firstLine = firstLine;
        return block;
    }

    boolean hasGrown() {
        return bytes.length > usualBytes.length;
    }

    void clear() {
        bytes = usualBytes;
        length = 0;
    }

    Block copy() {
        return of(Arrays.copyOf(bytes, length), firstLine);
    }
}
