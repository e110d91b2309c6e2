package dev.shardleaf.core.internal.row;

import static dev.shardleaf.core.internal.row.RowFormat.SHORT_HEADER_BYTES;
import static dev.shardleaf.core.internal.row.RowFormat.WIDE_HEADER_BYTES;

import dev.shardleaf.core.RowBatch;
import java.util.Arrays;
import java.util.function.IntPredicate;

/**
 * Rows that own their bytes, which lie end to end from offset 0 to {@link #bytes()}.
 *
 * <p>To append without a copy, {@link #reserve} space, write into {@link #array()}, and commit. What is written and
 * not committed is simply overwritten by the next row.
 */
public final class RowBuffer extends RowList implements RowBatch {
    public static final int MAX_BYTES = 1 << 30;

    /**
     * The most that a caller may put in one batch: a quarter of the heap, since growing it and logging it each make a copy. The longest
     * row is always allowed, with some others.
     */
    public static final int MAX_BATCH_BYTES =
            (int) Math.min(MAX_BYTES, Math.max(20 << 20, Runtime.getRuntime().maxMemory() / 4));

    private static final int LARGE_BYTES = 4 << 20;

    private final int maxBytes;
    private int end;

    /** Creates a buffer for rows whose amount its user bounds. */
    public RowBuffer() {
        this(MAX_BYTES);
    }

    private RowBuffer(int maxBytes) {
        this.maxBytes = maxBytes;
    }

    /** Returns a buffer for as many rows as a caller brings, which refuses them before they exhaust the heap. */
    public static RowBuffer forBatch() {
        return new RowBuffer(MAX_BATCH_BYTES);
    }

    /** Returns the length of all rows together. */
    public int bytes() {
        return end;
    }

    @Override
    public long heapBytes() {
        return bytes.length + (long) Integer.BYTES * offsets.length;
    }

    @Override
    public RowBuffer put(byte[] key, byte[] value) {
        checkLength("value", value.length, RowFormat.MAX_VALUE_BYTES);
        append(key, value, false);
        return this;
    }

    @Override
    public RowBuffer remove(byte[] key) {
        append(key, NO_BYTES, true);
        return this;
    }

    /** Appends a copy of another list's row. */
    public void add(RowList source, int row) {
        int rowBytes = source.rowBytes(row);
        int at = reserve(rowBytes);
        System.arraycopy(source.bytes, source.rowOffset(row), bytes, at, rowBytes);
        commitRow(rowBytes);
    }

    /** Appends a copy of another list's put, with this deadline in place of its own. */
    public void addPut(RowList source, int row, long deadline) {
        int contentBytes = source.keyLength(row) + source.valueLength(row);
        int at = reserveContent(contentBytes);
        System.arraycopy(source.bytes, source.keyOffset(row), bytes, at, contentBytes);
        commitPut(source.keyLength(row), source.valueLength(row), deadline);
    }

    /** Appends a copy of a range of another list's rows. Those that lie end to end go by one copy. */
    public void addAll(RowList source, int from, int to) {
        for (int first = from, row; first < to; first = row) {
            int start = source.offsets[first];
            int length = 0;
            for (row = first; row < to && source.offsets[row] == start + length; row++) {
                length += source.rowBytes(row);
            }
            int at = reserve(length);
            System.arraycopy(source.bytes, start, bytes, at, length);
            for (int added = first; added < row; added++) {
                addOffset(at + source.offsets[added] - start);
            }
            end += length;
        }
    }

    public void addAll(RowBuffer source) {
        addAll(source, 0, source.size);
    }

    /** Appends the removal of another list's key. */
    public void addRemoval(RowList source, int row) {
        int keyLength = source.keyLength(row);
        int at = reserveContent(keyLength);
        System.arraycopy(source.bytes, source.keyOffset(row), bytes, at, keyLength);
        commitContent(keyLength, 0, true);
    }

    /** Appends the removal of each of another list's keys, and returns the length of the longest. */
    public int addRemovals(RowList source) {
        int longest = 0;
        for (int row = 0; row < source.size; row++) {
            int keyLength = source.keyLength(row);
            int at = reserveContent(Math.max(keyLength, Long.BYTES));
            Bytes.copyKey(source.bytes, source.keyOffset(row), keyLength, bytes, at);
            commitContent(keyLength, 0, true);
            longest = Math.max(longest, keyLength);
        }
        return longest;
    }

    /** Makes room for this many bytes after the last row, and returns where they start. */
    public int reserve(int moreBytes) {
        if (moreBytes > bytes.length - end) {
            grow((long) end + moreBytes);
        }
        return end;
    }

    /** Appends the row that was written into reserved space. */
    public void commitRow(int rowBytes) {
        addOffset(end);
        end += rowBytes;
    }

    /**
     * Appends the rows that came from outside into reserved space.
     *
     * @throws IllegalArgumentException if they are malformed; none is then appended
     */
    public void commitUntrusted(int length) {
        int oldSize = size;
        int start = end;
        while (end < start + length) {
            if (!RowFormat.isWellFormed(bytes, end, start + length)) {
                String where = "Row %d, at byte %d of %d,".formatted(size - oldSize, end - start, length);
                truncate(oldSize);
                throw new IllegalArgumentException(where + " has unknown flags or a wrong length.");
            }
            commitRow(RowFormat.rowBytes(bytes, end));
        }
    }

    /** Makes room for a key and a value of this total length, and returns where the key starts. */
    public int reserveContent(int contentBytes) {
        return reserve(WIDE_HEADER_BYTES + contentBytes) + SHORT_HEADER_BYTES;
    }

    /** Appends the key and value that were written at the offset from {@link #reserveContent}. */
    public void commitContent(int keyLength, int valueLength, boolean removal) {
        int headerBytes = RowFormat.headerBytes(keyLength, valueLength);
        if (headerBytes != SHORT_HEADER_BYTES) {
            System.arraycopy(bytes, end + SHORT_HEADER_BYTES, bytes, end + headerBytes, keyLength + valueLength);
        }
        RowFormat.writeHeader(bytes, end, keyLength, valueLength, removal);
        commitRow(headerBytes + keyLength + valueLength);
    }

    /** Like {@link #commitContent}, for a put with a deadline or {@link RowFormat#NEVER}. */
    public void commitPut(int keyLength, int valueLength, long deadline) {
        if (deadline == RowFormat.NEVER) {
            commitContent(keyLength, valueLength, false);
            return;
        }
        int headerBytes = RowFormat.headerBytes(keyLength, valueLength) + Long.BYTES;
        reserve(headerBytes + keyLength + valueLength);
        System.arraycopy(bytes, end + SHORT_HEADER_BYTES, bytes, end + headerBytes, keyLength + valueLength);
        RowFormat.writeHeader(bytes, end, keyLength, valueLength, false);
        RowFormat.writeDeadline(bytes, end, deadline);
        commitRow(headerBytes + keyLength + valueLength);
    }

    /** Gives the last row, which is a put, this deadline. */
    public void setLastDeadline(long deadline) {
        int keyOffset = keyOffset(size - 1);
        int keyLength = keyLength(size - 1);
        int valueLength = valueLength(size - 1);
        truncate(size - 1);
        System.arraycopy(bytes, keyOffset, bytes, end + SHORT_HEADER_BYTES, keyLength + valueLength);
        commitPut(keyLength, valueLength, deadline);
    }

    /** Drops the rows at the positions that {@code doomed} accepts, and closes the gaps. */
    public void removeIf(IntPredicate doomed) {
        int oldSize = size;
        clear();
        for (int row = 0; row < oldSize; row++) {
            if (!doomed.test(row)) {
                int rowBytes = rowBytes(row);
                System.arraycopy(bytes, offsets[row], bytes, end, rowBytes);
                commitRow(rowBytes);
            }
        }
    }

    /** Appends the removal of a row's key, given that row's header and key in reserved space. */
    public void commitKeyOnly() {
        int keyLength = RowFormat.keyLength(bytes, end);
        System.arraycopy(bytes, RowFormat.keyOffset(bytes, end), bytes, end + SHORT_HEADER_BYTES, keyLength);
        commitContent(keyLength, 0, true);
    }

    /** Keeps only the first rows. */
    public void truncate(int rows) {
        if (rows < size) {
            end = offsets[rows];
            size = rows;
        }
    }

    @Override
    public void clear() {
        size = 0;
        end = 0;
    }

    /** Clears the buffer, and lets go of its space if that has grown past {@code keptBytes}. */
    public void clearAndShrink(int keptBytes) {
        clear();
        if (bytes.length > keptBytes) {
            bytes = NO_BYTES;
            offsets = new int[8];
        }
    }

    @Override
    public void sort() {
        RowSelection sorted = new RowSelection();
        new RowSorter().sort(this, null, KeyOrder.BYTES, sorted);
        bytes = new byte[bytes.length]; // The selection keeps the old array, to copy from.
        clear();
        for (int row = 0; row < sorted.size(); row++) {
            add(sorted, row);
        }
    }

    private void append(byte[] key, byte[] value, boolean removal) {
        checkLength("key", key.length, RowFormat.MAX_KEY_BYTES);
        int at = reserveContent(key.length + value.length);
        System.arraycopy(key, 0, bytes, at, key.length);
        System.arraycopy(value, 0, bytes, at + key.length, value.length);
        commitContent(key.length, value.length, removal);
    }

    private static void checkLength(String what, int length, int limit) {
        if (length > limit) {
            throw RowFormat.tooLong(what, length, limit);
        }
    }

    private void grow(long neededBytes) {
        if (neededBytes > maxBytes) {
            throw new IllegalArgumentException("The batch would be %,d bytes, and the limit is %,d. Split it%s."
                    .formatted(neededBytes, maxBytes, maxBytes < MAX_BYTES ? ", or raise the heap with -Xmx" : ""));
        }
        // Doubling a large array would hold three times its size at once, which a small heap cannot.
        long ampleBytes = bytes.length + (bytes.length > LARGE_BYTES ? bytes.length / 4L : bytes.length);
        bytes = Arrays.copyOf(bytes, (int) Math.min(maxBytes, Math.max(neededBytes + 64, ampleBytes)));
    }
}
