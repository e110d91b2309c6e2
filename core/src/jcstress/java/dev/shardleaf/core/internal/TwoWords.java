package dev.shardleaf.core.internal;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;

import dev.shardleaf.core.internal.memory.Prefetcher;
import dev.shardleaf.core.internal.page.PageHeader;
import java.util.concurrent.atomic.AtomicInteger;

/** The start of an off-heap page: its header, and two words that start as 0. */
final class TwoWords {
    private static final int FIRST = 32;
    private static final int SECOND = FIRST + Long.BYTES;

    /** jcstress never closes a state, so they take turns in a ring. It keeps 10,240 alive at once, unless told otherwise. */
    private static final int RING_PAGES = 1 << 16;

    private static final long RING =
            MEMORY.allocate(RING_PAGES * Prefetcher.LINE_BYTES).address();
    private static final AtomicInteger TURNS = new AtomicInteger();

    final long page = RING + (long) (TURNS.getAndIncrement() & (RING_PAGES - 1)) * Prefetcher.LINE_BYTES;

    TwoWords() {
        PageHeader.initialise(page);
        setBoth(0);
    }

    long first() {
        return MEMORY.getLong(page, FIRST);
    }

    long second() {
        return MEMORY.getLong(page, SECOND);
    }

    void setBoth(long value) {
        MEMORY.putLong(page, FIRST, value);
        MEMORY.putLong(page, SECOND, value);
    }
}
