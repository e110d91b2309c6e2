package dev.shardleaf.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardleaf.cli.console.Sizes;
import dev.shardleaf.cli.data.KeyValue;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetEncoder;
import java.nio.charset.CoderResult;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** One record's fields, in UTF-8. It is reused for every record of a block. */
final class Fields {
    private static final int MAX_COUNT = 16_384;

    /** Leaves room for a key beside a value at the limit. */
    private static final int MAX_BYTES = KeyValue.MAX_VALUE_BYTES + (1 << 16);

    private final CharsetEncoder encoder = UTF_8.newEncoder();
    private byte[] bytes = new byte[1 << 10];
    private CharBuffer source = CharBuffer.allocate(0);
    private ByteBuffer target = ByteBuffer.wrap(bytes);
    private int[] starts = new int[64];
    private int[] lengths = new int[64];
    private int count;
    private int totalLength;
    private long line;

    /** Returns the line on which the record starts, from 1. */
    long line() {
        return line;
    }

    void begin(long firstLine) {
        line = firstLine;
        count = 0;
        totalLength = 0;
    }

    /** Adds an empty field, and returns its place. */
    int add() {
        if (count == starts.length) {
            grow();
        }
        starts[count] = 0;
        lengths[count] = 0;
        return count++;
    }

    /** Fills an empty field. Returns false if the text has half a surrogate pair, which UTF-8 cannot hold. */
    boolean set(int field, char[] text, int offset, int length) {
        reserve(length);
        byte[] utf8 = bytes;
        int start = totalLength;
        int ascii = 0;
        // Fields are short, and a call of the encoder for each would cost more than parsing them.
        for (; ascii < length && text[offset + ascii] < 0x80; ascii++) {
            utf8[start + ascii] = (byte) text[offset + ascii];
        }
        totalLength += ascii;
        boolean valid = ascii == length || encode(text, offset + ascii, offset + length);
        starts[field] = start;
        lengths[field] = totalLength - start;
        return valid;
    }

    /** Adds empty fields or drops blank ones at the end. Returns false, and changes nothing, if text would be lost. */
    boolean resize(int width) {
        for (int field = width; field < count; field++) {
            if (lengths[field] > 0 && !text(field).isBlank()) {
                return false;
            }
        }
        while (count > width) {
            totalLength -= lengths[--count];
        }
        while (count < width) {
            add();
        }
        return true;
    }

    int count() {
        return count;
    }

    int length(int field) {
        return lengths[field];
    }

    int totalLength() {
        return totalLength;
    }

    /** Returns whether any field has this ASCII character. */
    boolean holds(char wanted) {
        for (int at = 0; at < totalLength; at++) {
            if (bytes[at] == wanted) {
                return true;
            }
        }
        return false;
    }

    /** Returns where the copy ends. */
    int copy(int field, byte[] row, int at) {
        System.arraycopy(bytes, starts[field], row, at, lengths[field]);
        return at + lengths[field];
    }

    String text(int field) {
        return new String(bytes, starts[field], lengths[field], UTF_8);
    }

    List<String> texts() {
        return IntStream.range(0, count).mapToObj(this::text).toList();
    }

    private boolean encode(char[] text, int from, int to) {
        source = (source.array() == text ? source : CharBuffer.wrap(text))
                .limit(to)
                .position(from);
        while (true) {
            target = (target.array() == bytes ? target : ByteBuffer.wrap(bytes)).position(totalLength);
            CoderResult result = encoder.reset().encode(source, target, true);
            totalLength = target.position();
            if (!result.isOverflow()) {
                return !result.isError();
            }
            reserve(target.remaining() + 1);
        }
    }

    private void reserve(int moreBytes) {
        int needed = totalLength + moreBytes;
        if (needed > bytes.length) {
            if (needed > MAX_BYTES) {
                throw Fault.tooLarge(line);
            }
            bytes = Arrays.copyOf(bytes, Math.min(MAX_BYTES, Math.max(needed, 2 * bytes.length)));
        }
    }

    private void grow() {
        if (count == MAX_COUNT) {
            throw new Fault(
                    line, "the row has more than %s fields. Use fewer columns.".formatted(Sizes.count(MAX_COUNT)));
        }
        starts = Arrays.copyOf(starts, 2 * count);
        lengths = Arrays.copyOf(lengths, 2 * count);
    }
}
