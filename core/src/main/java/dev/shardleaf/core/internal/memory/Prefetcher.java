package dev.shardleaf.core.internal.memory;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;

/**
 * Brings many cache lines in at once. Java has no prefetch instruction, so this reads a byte of each, in a loop so
 * short that the processor has dozens of them in flight. With the address arithmetic in the same loop, it had two or
 * three. One thread at a time.
 */
public final class Prefetcher {
    public static final int LINE_BYTES = 64;

    private static final int MAX_LINES = 256;
    private static final long UNLIKELY = 0x5DEECE66D1F3A97BL;

    @SuppressWarnings("UnusedVariable")
    private static boolean sawUnlikely;

    private long[] addresses = {};
    private int size;

    @SuppressWarnings("UnusedVariable") // Keeps the JIT from dropping the reads.
    private long sum;

    /**
     * Starts to load one cache line. The JIT drops a read that nothing uses, even a volatile one, so this one feeds a branch
     * that is as good as never taken.
     */
    public static void touch(long page, int offset) {
        touch(MEMORY.baseOf(page), page, offset);
    }

    /** The same, given the page's {@linkplain Memory#baseOf base}. */
    public static void touch(Object base, long page, int offset) {
        if (MEMORY.getLong(base, page, offset & -Long.BYTES) == UNLIKELY) {
            sawUnlikely = true;
        }
    }

    /** The same for 3, 5 or 7 lines from an offset on. They must lie within the page. */
    public static void touch(long page, int offset, int lines) {
        if (readLines(page + offset, lines) == UNLIKELY) {
            sawUnlikely = true;
        }
    }

    /** Adds an offset within a page. It may fetch at once, and the caller must {@link #fetch} before leaving its gate. */
    public void add(long page, int offset) {
        if (size == addresses.length) {
            makeRoom();
        }
        addresses[size++] = page + offset;
    }

    public void fetch() {
        int count = size;
        size = 0;
        int bytes = 0;
        for (int i = 0; i < count; i++) {
            bytes += MEMORY.getUnsignedByte(addresses[i], 0);
        }
        sum = bytes;
    }

    /** Like {@link #fetch()}, for 3, 5 or 7 lines from each offset on. They must lie within its page. */
    public void fetch(int linesEach) {
        int count = size;
        size = 0;
        long bytes = 0;
        for (int i = 0; i < count; i++) {
            bytes += readLines(addresses[i], linesEach);
        }
        sum = bytes;
    }

    /** Has no loop, because one of a few rounds costs more to enter than to run. */
    private static long readLines(long start, int lines) {
        Object base = MEMORY.baseOf(start);
        long bytes = readLine(base, start, 0) + readLine(base, start, 1) + readLine(base, start, 2);
        if (lines > 3) {
            bytes += readLine(base, start, 3) + readLine(base, start, 4);
        }
        return lines > 5 ? bytes + readLine(base, start, 5) + readLine(base, start, 6) : bytes;
    }

    private static long readLine(Object base, long start, int line) {
        return MEMORY.getLong(base, start & -Long.BYTES, line * LINE_BYTES);
    }

    /** Allocates on first use, because a scope that only writes single keys never prefetches. */
    private void makeRoom() {
        fetch();
        if (addresses.length == 0) {
            addresses = new long[MAX_LINES];
        }
    }
}
