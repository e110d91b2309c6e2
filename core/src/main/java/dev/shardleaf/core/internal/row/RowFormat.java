package dev.shardleaf.core.internal.row;

/**
 * The one encoding of a row, in batches, data pages and supply messages. Lengths are little-endian.
 *
 * <pre>
 *          0       1            2                4                8
 * short:   | flags | key length | value length   | deadline? | key | value
 * wide:    | flags | 0          | key length     | value length   | deadline? | key | value
 * </pre>
 *
 * A row is wide exactly when a length does not fit the short form, so equal rows have equal bytes. A removal has no
 * value. Only a put that is flagged has a deadline, which counts as part of its header: eight bytes of signed milliseconds
 * since 1970, less than {@link #NEVER}. Flags other than {@link #WIDE}, {@link #REMOVAL} and {@link #DEADLINE} are zero.
 */
public final class RowFormat {
    public static final int MAX_KEY_BYTES = 8 << 10;
    public static final int MAX_VALUE_BYTES = 16 << 20;
    public static final int SHORT_HEADER_BYTES = 4;
    public static final int WIDE_HEADER_BYTES = 8;
    public static final int MAX_HEADER_BYTES = WIDE_HEADER_BYTES + Long.BYTES;
    public static final int MAX_ROW_BYTES = MAX_HEADER_BYTES + MAX_KEY_BYTES + MAX_VALUE_BYTES;

    /** The deadline of a row that has none. */
    public static final long NEVER = Long.MAX_VALUE;

    private static final int WIDE = 1;
    private static final int REMOVAL = 2;
    private static final int DEADLINE = 4;

    private RowFormat() {}

    /** Returns the refusal of a key or a value that is past its limit. */
    public static IllegalArgumentException tooLong(String what, long length, int limit) {
        return new IllegalArgumentException(
                "The %s is %,d bytes, and the limit is %,d. Shorten it, or split it over several rows."
                        .formatted(what, length, limit));
    }

    public static boolean isRemoval(byte[] bytes, int row) {
        return (bytes[row] & REMOVAL) != 0;
    }

    public static int keyOffset(byte[] bytes, int row) {
        return row + headerBytes(bytes[row]);
    }

    // The short form is read byte by byte: that is as fast as one wide read, and far less for the JIT to inline.

    public static int keyLength(byte[] bytes, int row) {
        return isWide(bytes[row]) ? unsignedShort(bytes, row + 2) : bytes[row + 1] & 0xFF;
    }

    public static int valueLength(byte[] bytes, int row) {
        return isWide(bytes[row]) ? wideValueLength(bytes, row) : unsignedShort(bytes, row + 2);
    }

    public static int rowBytes(byte[] bytes, int row) {
        int flags = bytes[row];
        int lastField = unsignedShort(bytes, row + 2);
        return headerBytes(flags) + lastField + (isWide(flags) ? wideValueLength(bytes, row) : bytes[row + 1] & 0xFF);
    }

    public static long deadline(byte[] bytes, int row) {
        return deadline(bytes, row, bytes[row]);
    }

    /** The same, for a caller that has already read the little-endian int that the header starts with. */
    public static long deadline(byte[] bytes, int row, int first) {
        return hasDeadline(first) ? Bytes.getLongLittleEndian(bytes, row + deadlineOffset(first)) : NEVER;
    }

    /** Returns whether a header that starts with this little-endian int has no flag, as most have not. */
    public static boolean isShortPut(int first) {
        return (first & 0xFF) == 0;
    }

    /** Returns the length of a {@linkplain #isShortPut short put}. */
    public static int shortPutBytes(int first) {
        return SHORT_HEADER_BYTES + ((first >>> 8) & 0xFF) + (first >>> 16);
    }

    /** Returns whether a header that starts with this little-endian int has a second one. */
    public static boolean isWide(int first) {
        return (first & WIDE) != 0;
    }

    public static boolean hasDeadline(int first) {
        return (first & DEADLINE) != 0;
    }

    /** Returns where the lengths end in a header that starts with this little-endian int. */
    public static int deadlineOffset(int first) {
        return SHORT_HEADER_BYTES + (first & WIDE) * Integer.BYTES;
    }

    /** Returns the length of a header that starts with this little-endian int. */
    public static int headerBytes(int first) {
        return deadlineOffset(first) + (first & DEADLINE) * (Long.BYTES / DEADLINE);
    }

    /** Returns the length of the key, from the little-endian int that its header starts with. */
    public static int keyLength(int first) {
        return isWide(first) ? first >>> 16 : (first >>> 8) & 0xFF;
    }

    /** Returns a row's length from its header, as little-endian ints. The second is ignored unless the row is wide. */
    public static int rowBytes(int first, int second) {
        return headerBytes(first) + keyLength(first) + (isWide(first) ? second : first >>> 16);
    }

    static int headerBytes(int keyLength, int valueLength) {
        return keyLength <= 0xFF && valueLength <= 0xFFFF ? SHORT_HEADER_BYTES : WIDE_HEADER_BYTES;
    }

    static void writeHeader(byte[] bytes, int row, int keyLength, int valueLength, boolean removal) {
        int first = firstInt(keyLength, valueLength, removal);
        Bytes.putIntLittleEndian(bytes, row, first);
        if (isWide(first)) {
            Bytes.putIntLittleEndian(bytes, row + Integer.BYTES, valueLength);
        }
    }

    /** Adds a deadline to a header that was just written, and has room for it. */
    static void writeDeadline(byte[] bytes, int row, long deadline) {
        bytes[row] |= DEADLINE;
        Bytes.putLongLittleEndian(bytes, row + deadlineOffset(bytes[row]), deadline);
    }

    /** Returns whether untrusted bytes hold, at {@code row}, a row that we could have written and that ends by {@code end}. */
    static boolean isWellFormed(byte[] bytes, int row, int end) {
        if (end - row < SHORT_HEADER_BYTES) {
            return false;
        }
        if (bytes[row] == 0) { // A short put, whose lengths cannot be wrong.
            return rowBytes(bytes, row) <= end - row;
        }
        return end - row >= headerBytes(bytes[row]) && hasRightHeader(bytes, row) && rowBytes(bytes, row) <= end - row;
    }

    private static int unsignedShort(byte[] bytes, int offset) {
        return (bytes[offset] & 0xFF) | (bytes[offset + 1] & 0xFF) << 8;
    }

    private static int wideValueLength(byte[] bytes, int row) {
        return Bytes.getIntLittleEndian(bytes, row + Integer.BYTES);
    }

    private static boolean hasRightHeader(byte[] bytes, int row) {
        int keyLength = keyLength(bytes, row);
        int valueLength = valueLength(bytes, row);
        boolean removal = isRemoval(bytes, row);
        int deadlineFlag = removal || deadline(bytes, row) == NEVER ? 0 : DEADLINE;
        return keyLength <= MAX_KEY_BYTES
                && valueLength >= 0
                && valueLength <= (removal ? 0 : MAX_VALUE_BYTES)
                && Bytes.getIntLittleEndian(bytes, row) == (firstInt(keyLength, valueLength, removal) | deadlineFlag);
    }

    private static int firstInt(int keyLength, int valueLength, boolean removal) {
        int flags = removal ? REMOVAL : 0;
        return headerBytes(keyLength, valueLength) == SHORT_HEADER_BYTES
                ? flags | keyLength << 8 | valueLength << 16
                : flags | WIDE | keyLength << 16;
    }
}
