package dev.shardleaf.internal.transfer;

import dev.shardleaf.core.internal.row.Bytes;
import dev.shardleaf.core.internal.row.KeyedHash;
import dev.shardleaf.core.internal.row.RowList;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import org.agrona.collections.IntArrayList;
import org.agrona.collections.LongArrayList;
import org.jspecify.annotations.Nullable;

/**
 * An invertible Bloom table (Goodrich and Mitzenmacher) of rows. Each row is XORed into four cells, so merging two sketches cancels the
 * rows that both have. A cell that is left with one row gives away its key, and taking that row out of its other cells uncovers more.
 * So a sketch needs room for the difference alone, and no order that two stores share.
 *
 * <pre>
 * a cell:  | the row's hash | check, 11 bits for travel, key length | the key, in as many words as the longest needs |
 * </pre>
 */
public final class Sketch implements RowSummary {
    /** No sketch takes more, and so none that travels. */
    public static final int MAX_WORDS = 1 << 20;

    private static final int PARTS = 4;
    private static final int HEAD_WORDS = 2;

    public static final int MAX_CELLS = MAX_WORDS / PARTS;

    private static final int LENGTH_BITS = 14;
    private static final long LENGTH_MASK = (1 << LENGTH_BITS) - 1;
    private static final long KEY_WORDS_MASK = 0x7FFL << LENGTH_BITS;
    private static final long CHECK_MASK = ~(LENGTH_MASK | KEY_WORDS_MASK);
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    private final KeyedHash hash;
    private final int cellsInPart;
    private final long[] hashes = new long[32];
    private long[] cells;
    private int stride = HEAD_WORDS + 1;

    /** Whether its keys have been too long for so many cells. */
    private boolean overflowed;

    /** Creates one with so many cells, rounded up to a multiple of four. */
    public Sketch(KeyedHash hash, int cellCount) {
        this.hash = hash;
        this.cellsInPart = (cellCount + PARTS - 1) / PARTS;
        this.cells = new long[cellCount() * stride];
    }

    /** Returns enough cells, nearly always, for so many rows that only one side has. A changed row counts twice. */
    public static long cellsFor(long differences) {
        return differences == 0 ? PARTS : 3 * PARTS + differences * 8 / 5;
    }

    /** Hashes a group of rows before it touches any cell, so that their hashes are worked out side by side. */
    @Override
    public void add(RowList rows) {
        for (int from = 0; from < rows.size() && !overflowed; from += hashes.length) {
            int count = Math.min(hashes.length, rows.size() - from);
            for (int i = 0; i < count; i++) {
                hashes[i] = hash.of(rows.array(), rows.rowOffset(from + i), rows.rowBytes(from + i));
            }
            for (int i = 0; i < count; i++) {
                toggle(hashes[i], rows.array(), rows.keyOffset(from + i), rows.keyLength(from + i));
            }
        }
    }

    @Override
    public void remove(RowList rows) {
        add(rows);
    }

    @Override
    public void clear() {
        Arrays.fill(cells, 0);
    }

    /** Returns the cells, each without the zeros at its end, or nothing if it has overflowed. */
    public long[] toWords() {
        LongArrayList words = new LongArrayList();
        for (int start = 0; start < cells.length && !overflowed; start += stride) {
            int length = stride;
            while (length > HEAD_WORDS && cells[start + length - 1] == 0) {
                length--;
            }
            for (int word = 0; word < length; word++) {
                words.addLong(cells[start + word] | (word == 1 ? (long) (length - HEAD_WORDS) << LENGTH_BITS : 0));
            }
        }
        return words.toLongArray();
    }

    /**
     * Returns the keys whose rows differ from those of another sketch with the same key and size, or null if they are too many to tell.
     * It trusts none of the other's words, and uses this sketch up.
     */
    public @Nullable Set<ByteBuffer> keysThatDifferFrom(long[] other) {
        if (!merge(other)) {
            return null;
        }
        Set<ByteBuffer> keys = new HashSet<>();
        IntArrayList toTry = new IntArrayList();
        for (int start = 0; start < cells.length; start += stride) {
            toTry.addInt(start);
        }
        for (int rowsLeft = cellCount(); rowsLeft > 0 && !toTry.isEmpty(); ) {
            int start = toTry.popInt();
            int keyLength = (int) (cells[start + 1] & LENGTH_MASK);
            int words = HEAD_WORDS + wordsFor(keyLength);
            if (cells[start] != 0 && (cells[start + 1] & CHECK_MASK) == checkOf(cells[start]) && words <= stride) {
                long rowHash = cells[start];
                ByteBuffer key = ByteBuffer.allocate((words - HEAD_WORDS) * Long.BYTES);
                key.asLongBuffer().put(cells, start + HEAD_WORDS, words - HEAD_WORDS);
                keys.add(key.limit(keyLength));
                toggle(rowHash, key.array(), 0, keyLength);
                long choice = rowHash;
                for (int part = 0; part < PARTS; part++, choice *= GOLDEN_RATIO) {
                    toTry.addInt(cellOf(part, choice));
                }

                rowsLeft--;
            }
        }
        return Arrays.stream(cells).allMatch(word -> word == 0) ? keys : null;
    }

    private boolean merge(long[] other) {
        int at = 0;
        for (int cell = 0; cell < cellCount(); cell++) {
            if (other.length - at < HEAD_WORDS) {
                return false;
            }
            int words = HEAD_WORDS + (int) ((other[at + 1] & KEY_WORDS_MASK) >>> LENGTH_BITS);
            if (other.length - at < words || (words > stride && !widen(words))) {
                return false;
            }
            for (int word = 0; word < words; word++) {
                cells[cell * stride + word] ^= other[at++];
            }
            cells[cell * stride + 1] &= ~KEY_WORDS_MASK;
        }
        return !overflowed;
    }

    private void toggle(long rowHash, byte[] key, int keyOffset, int keyLength) {
        int words = HEAD_WORDS + wordsFor(keyLength);
        if (words > stride && !widen(words)) {
            return;
        }
        long check = checkOf(rowHash) | keyLength;
        long firstKeyWord = Bytes.head(key, keyOffset, keyLength);
        long choice = rowHash;
        for (int part = 0; part < PARTS; part++, choice *= GOLDEN_RATIO) {
            int start = cellOf(part, choice);
            cells[start] ^= rowHash;
            cells[start + 1] ^= check;
            cells[start + HEAD_WORDS] ^= firstKeyWord;
            if (keyLength > Long.BYTES) {
                toggleRest(start + HEAD_WORDS, key, keyOffset, keyLength);
            }
        }
    }

    private void toggleRest(int firstWord, byte[] key, int keyOffset, int keyLength) {
        for (int at = Long.BYTES; at < keyLength; at += Long.BYTES) {
            cells[firstWord + at / Long.BYTES] ^= Bytes.head(key, keyOffset + at, keyLength - at);
        }
    }

    /** Returns where the cell starts that the high half of a choice picks in a part. */
    private int cellOf(int part, long choice) {
        return (part * cellsInPart + (int) (((choice >>> 32) * cellsInPart) >>> 32)) * stride;
    }

    private boolean widen(int newStride) {
        if ((long) newStride * cellCount() > MAX_WORDS) {
            overflowed = true;
            return false;
        }
        long[] wider = new long[cellCount() * newStride];
        for (int cell = 0; cell < cellCount(); cell++) {
            System.arraycopy(cells, cell * stride, wider, cell * newStride, stride);
        }
        cells = wider;
        stride = newStride;

        return true;
    }

    private int cellCount() {
        return PARTS * cellsInPart;
    }

    private static int wordsFor(int bytes) {
        return (bytes + Long.BYTES - 1) / Long.BYTES;
    }

    /** It is not linear under XOR, so a cell with several rows fails it. */
    private static long checkOf(long rowHash) {
        long mixed = rowHash * GOLDEN_RATIO;
        return ((mixed ^ (mixed >>> 32)) * GOLDEN_RATIO) & CHECK_MASK;
    }
}
