package dev.shardleaf.kafka;

/**
 * How long a log was at its last commit, revocation or close. It is written over the number in the head of
 * {@code rows.log} each time, so that a truncated file is noticed. If bit 63 is clear, no length is known.
 *
 * <pre>
 * bit 63   62       61 to 0
 * | 1      | synced | bytes |
 * </pre>
 *
 * @param bytes the length of {@code rows.log} and {@code rows.next} together
 * @param synced whether a close synced those bytes. If not, a power cut may lose some of them.
 */
record LogExtent(long bytes, boolean synced) {
    static final LogExtent UNKNOWN = new LogExtent(0, false);

    private static final long SYNCED = 1L << 62;

    static LogExtent of(long number) {
        return number >= 0 ? UNKNOWN : new LogExtent(number & (SYNCED - 1), (number & SYNCED) != 0);
    }

    long toNumber() {
        return Long.MIN_VALUE | (synced ? SYNCED : 0) | bytes;
    }
}
