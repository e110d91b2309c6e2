package dev.shardleaf.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardleaf.cli.console.Sizes;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** One record's fields, as ranges of its block. A parser reuses it for every record. */
final class Fields {
    static final int MAX_COUNT = 16_384;

    private byte[] bytes = {};
    private int[] starts = new int[8];
    private int[] ends = new int[8];
    private int count;
    private int totalLength;
    private long line;

    /** Returns the line on which the record starts, from 1. */
    long line() {
        return line;
    }

    void begin(byte[] block, long firstLine) {
        bytes = block;
        line = firstLine;
        count = 0;
        totalLength = 0;
    }

    void add(int start, int end) {
        if (count == starts.length) {
            grow();
        }
        set(count++, start, end);
    }

    /** Fills a field that was added empty. */
    void set(int field, int start, int end) {
        totalLength += end - start;
        starts[field] = start;
        ends[field] = end;
    }

    int count() {
        return count;
    }

    int length(int field) {
        return ends[field] - starts[field];
    }

    int totalLength() {
        return totalLength;
    }

    /** Returns where the copy ends. */
    int copy(int field, byte[] target, int at) {
        System.arraycopy(bytes, starts[field], target, at, length(field));
        return at + length(field);
    }

    List<String> texts() {
        return IntStream.range(0, count)
                .mapToObj(field -> new String(bytes, starts[field], length(field), UTF_8))
                .toList();
    }

    private void grow() {
        if (count == MAX_COUNT) {
            throw new Fault(
                    line, "the row has more than %s fields. Use fewer columns.".formatted(Sizes.count(MAX_COUNT)));
        }
        starts = Arrays.copyOf(starts, 2 * count);
        ends = Arrays.copyOf(ends, 2 * count);
    }
}
