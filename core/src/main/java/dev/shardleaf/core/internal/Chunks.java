package dev.shardleaf.core.internal;

import static dev.shardleaf.core.internal.Memory.MEMORY;

import dev.shardleaf.core.OutOfPagesException;
import java.util.ArrayList;
import java.util.List;

/** The memory behind page ids, which count from 1. It is taken from the system a chunk at a time, as ids are needed. */
final class Chunks {
    private static final int MAX_CHUNK_BYTES = 16 << 20;
    private static final int MIN_CHUNK_PAGES = 64;

    private final int pageShift;
    private final int chunkShift;
    private final int maxPages;
    private final long[] addresses;
    private final List<Memory.Chunk> chunks = new ArrayList<>();
    private volatile int reservedPages;
    private volatile int initialisedPages;

    Chunks(int maxPages, int pageBytes) {
        int chunkPages = Math.max(MIN_CHUNK_PAGES, Math.min(maxPages / 16, MAX_CHUNK_BYTES / pageBytes));
        this.pageShift = Integer.numberOfTrailingZeros(pageBytes);
        this.chunkShift = Integer.numberOfTrailingZeros(Integer.highestOneBit(chunkPages));
        this.maxPages = maxPages;
        this.addresses = new long[((maxPages - 1) >>> chunkShift) + 1];
    }

    long address(int pageId) {
        int index = pageId - 1;
        return addresses[index >>> chunkShift] + ((index & ((1 << chunkShift) - 1)) << pageShift);
    }

    /** Every page up to this id has a valid header. */
    int initialisedPages() {
        return initialisedPages;
    }

    int reservedPages() {
        return reservedPages;
    }

    /** Makes every page up to {@code lastPageId} usable. One thread at a time. */
    void initialiseThrough(int lastPageId) {
        if (lastPageId <= initialisedPages) {
            return;
        }
        while (reservedPages < lastPageId) {
            reserveChunk();
        }
        for (int pageId = initialisedPages + 1; pageId <= lastPageId; pageId++) {
            PageHeader.initialise(address(pageId));
        }
        initialisedPages = lastPageId;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // One thread at a time.
    private void reserveChunk() {
        int pages = Math.min(1 << chunkShift, maxPages - reservedPages);
        Memory.Chunk chunk;
        try {
            chunk = MEMORY.allocate(pages << pageShift);
        } catch (OutOfMemoryError e) {
            throw new OutOfPagesException("The system refused more memory after %,d bytes, below the cap (%s)."
                    .formatted((long) reservedPages << pageShift, e.getMessage()));
        }
        addresses[chunks.size()] = chunk.address();
        chunks.add(chunk);
        reservedPages += pages;
    }

    void releaseAll() {
        chunks.forEach(chunk -> chunk.release().run());
        chunks.clear();
        reservedPages = 0;
    }
}
