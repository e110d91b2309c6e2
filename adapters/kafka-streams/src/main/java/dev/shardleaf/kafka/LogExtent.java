package dev.shardleaf.kafka;

/**
 * How far a log reached at its last commit, revocation or close. It is kept at the start of the main file, where it
 * outlasts a cut, in a number of the head that only a rewrite's file needs otherwise:
 *
 * <pre>
 * bit 63   62       61 to 0
 * | 1      | synced | bytes |
 * </pre>
 *
 * @param bytes of the main file, and of the rewrite's file after it
 * @param synced whether a close synced those bytes. If not, a power cut may take some of them.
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
