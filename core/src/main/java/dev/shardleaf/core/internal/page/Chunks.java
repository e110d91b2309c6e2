package dev.shardleaf.core.internal.page;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;

import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.internal.memory.Memory;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.jspecify.annotations.Nullable;

/**
 * The memory behind page ids, which count from 1. It is taken from the system a chunk at a time, as ids are needed, and
 * goes back a chunk at a time. Only one thread at a time may change it.
 */
final class Chunks {
    private static final int MAX_CHUNK_BYTES = Memory.OWN_MAPPING_BYTES;

    private static final int MIN_CHUNK_PAGES = 64;

    /** Smaller chunks are not worth a thread that touches them ahead. */
    private static final int MIN_AHEAD_BYTES = 4 << 20;

    private final int pageShift;
    private final int chunkShift;
    private final int maxPages;
    private final long[] addresses;
    private final Memory.@Nullable Chunk[] chunks;

    /** For each chunk, how many of its first pages have a valid header. */
    private final AtomicIntegerArray initialisedPages;

    private volatile int reservedPages;

    /** The chunks after {@link #lastReserved} that threads are touching, in order. */
    private final ArrayDeque<ChunkAhead> ahead = new ArrayDeque<>();

    private final int mostAhead;
    private int wantedAhead = 1;
    private int lastReserved;
    private long lastReservedAtNanos;

    /** Creates chunks of which at most {@code mostAhead} are touched ahead at once, each by a thread. */
    Chunks(int maxPages, int pageBytes, int mostAhead) {
        this.mostAhead = mostAhead;
        int chunkPages = Math.max(MIN_CHUNK_PAGES, Math.min(maxPages / 16, MAX_CHUNK_BYTES / pageBytes));
        this.pageShift = Integer.numberOfTrailingZeros(pageBytes);
        this.chunkShift = Integer.numberOfTrailingZeros(Integer.highestOneBit(chunkPages));
        this.maxPages = maxPages;
        this.addresses = new long[chunkOf(maxPages) + 1];
        this.chunks = new Memory.Chunk[addresses.length];
        this.initialisedPages = new AtomicIntegerArray(addresses.length);
    }

    long address(int pageId) {
        return addresses[chunkOf(pageId)] + (indexInChunk(pageId) << pageShift);
    }

    /** Returns whether any number is the id of a page with a valid header. */
    boolean exists(int pageId) {
        return pageId > 0 && pageId <= maxPages && indexInChunk(pageId) < initialisedPages.get(chunkOf(pageId));
    }

    int reservedPages() {
        return reservedPages;
    }

    /** Returns the last id of the chunk that a page is in. */
    int lastIdOfChunk(int pageId) {
        return Math.min(maxPages, (chunkOf(pageId) + 1) << chunkShift);
    }

    /** Makes a page usable, with those before it in its chunk. */
    void initialise(int pageId) {
        int chunk = chunkOf(pageId);
        if (chunks[chunk] == null) {
            reserve(chunk);
        }
        int from = initialisedPages.get(chunk);
        if (from <= indexInChunk(pageId)) {
            initialiseHeaders(addresses[chunk], from, indexInChunk(pageId) + 1);
            initialisedPages.lazySet(chunk, indexInChunk(pageId) + 1);
        }
    }

    private void initialiseHeaders(long chunkAddress, int from, int to) {
        for (int index = from; index < to; index++) {
            PageHeader.initialise(chunkAddress + (index << pageShift));
        }
    }

    /** Gives back each chunk that has none of these pages. No thread may be touching any page. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // One thread at a time.
    void releaseAllBut(BitSet pageIds) {
        discardAhead();
        int keptId = 0;
        for (int chunk = 0; chunk < chunks.length; chunk++) {
            if (keptId >= 0 && keptId <= chunk << chunkShift) {
                keptId = pageIds.nextSetBit((chunk << chunkShift) + 1);
            }
            Memory.Chunk memory = chunks[chunk];
            if (memory != null && (keptId < 0 || chunkOf(keptId) > chunk)) {
                initialisedPages.set(chunk, 0);
                chunks[chunk] = null;
                reservedPages -= pagesIn(chunk);
                memory.release().run();
            }
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // One thread at a time.
    private void reserve(int chunk) {
        Memory.Chunk memory = chunk == lastReserved + 1 ? claimNext() : null;
        if (memory == null) {
            discardAhead();
            memory = allocate(chunk);
        }
        chunks[chunk] = memory;
        addresses[chunk] = memory.address();
        reservedPages += pagesIn(chunk);
        lookAheadFrom(chunk);
    }

    private Memory.Chunk allocate(int chunk) {
        try {
            return MEMORY.allocate(pagesIn(chunk) << pageShift);
        } catch (OutOfMemoryError e) {
            throw new OutOfPagesException("The system refused more memory after %,d bytes, below the cap (%s)."
                    .formatted((long) reservedPages << pageShift, e.getMessage()));
        }
    }

    private void lookAheadFrom(int chunk) {
        long now = System.nanoTime();
        boolean growsFast = chunk == lastReserved + 1 && now - lastReservedAtNanos < ChunkAhead.PATIENCE_NANOS;
        lastReserved = chunk;
        lastReservedAtNanos = now;
        for (int next = chunk + 1 + ahead.size();
                growsFast && ahead.size() < Math.min(wantedAhead, mostAhead);
                next++) {
            if (next >= chunks.length || chunks[next] != null || pagesIn(next) << pageShift < MIN_AHEAD_BYTES) {
                return;
            }
            ahead.add(new ChunkAhead(pagesIn(next) << pageShift));
            ahead.getLast().start();
        }
    }

    /** Writers who come before a chunk is ready are faster than the threads that touch for them, and get one more. */
    private Memory.@Nullable Chunk claimNext() {
        ChunkAhead next = ahead.poll();
        if (next == null) {
            return null;
        }
        wantedAhead = Math.min(mostAhead, next.isReady() ? wantedAhead : wantedAhead + 1);
        return next.claim();
    }

    private void discardAhead() {
        wantedAhead = 1;
        for (ChunkAhead next; (next = ahead.poll()) != null; ) {
            Memory.Chunk unwanted = next.claim();
            if (unwanted != null) {
                unwanted.release().run();
            }
        }
    }

    private int pagesIn(int chunk) {
        return Math.min(1 << chunkShift, maxPages - (chunk << chunkShift));
    }

    private int chunkOf(int pageId) {
        return (pageId - 1) >>> chunkShift;
    }

    private int indexInChunk(int pageId) {
        return (pageId - 1) & ((1 << chunkShift) - 1);
    }
}
