package dev.shardleaf.core.internal;

import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.PageMemory;
import java.util.BitSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;

/**
 * All the pages under one cap. {@link PageOwner}s take them in extents, lowest ids first.
 *
 * <p>Pages stay mapped until {@link #close}, which waits at both gates. So a thread inside a gate may read any page
 * that was ever handed out, however stale its id. Reads and writes have a gate each, so that a check of the whole
 * store can stop the writers alone, and so that a closure can read from inside a write.
 */
public final class PagePool implements PageMemory {
    private static final int MIN_PAGE_BYTES = 512;
    private static final int MAX_PAGE_BYTES = 32 << 10;
    private static final int MIN_PAGES = 4;
    private static final int MAX_PAGES = 1 << 30;

    private final int pageBytes;
    private final int maxPages;
    private final Chunks chunks;
    private final Gate readGate;
    private final Gate writeGate;
    private final AtomicInteger ownerIds = new AtomicInteger();
    private final LongAdder pagesInUse = new LongAdder();
    private final Set<PageOwner> ownersWithSpares = ConcurrentHashMap.newKeySet();
    private volatile Runnable beforeAllocation = () -> {};

    // Guarded by this.
    private final BitSet taken = new BitSet();
    private int lowestFreeId = 1;

    /** Contiguous page ids. */
    record Extent(int firstId, int pages) {}

    public PagePool(long maxBytes, int pageBytes, String closedMessage) {
        checkPageSize(pageBytes);
        if (maxBytes / pageBytes < MIN_PAGES) {
            throw new IllegalArgumentException("The memory cap is %d bytes. Raise it to at least %d, which is %d pages."
                    .formatted(maxBytes, MIN_PAGES * pageBytes, MIN_PAGES));
        }
        this.pageBytes = pageBytes;
        this.maxPages = (int) Math.min(maxBytes / pageBytes, MAX_PAGES);
        this.chunks = new Chunks(maxPages, pageBytes);
        this.readGate = new Gate(closedMessage);
        this.writeGate = new Gate(closedMessage);
    }

    public static int checkPageSize(int pageBytes) {
        if (Integer.bitCount(pageBytes) != 1 || pageBytes < MIN_PAGE_BYTES || pageBytes > MAX_PAGE_BYTES) {
            throw new IllegalArgumentException("The page size is %d bytes. Use a power of two from %d to %d."
                    .formatted(pageBytes, MIN_PAGE_BYTES, MAX_PAGE_BYTES));
        }
        return pageBytes;
    }

    public Gate readGate() {
        return readGate;
    }

    public Gate writeGate() {
        return writeGate;
    }

    public long address(int pageId) {
        return chunks.address(pageId);
    }

    /** Returns whether an id of unknown origin is safe to pass to {@link #address}. */
    public boolean exists(int pageId) {
        return pageId > 0 && pageId <= chunks.initialisedPages();
    }

    @Override
    public int pageSize() {
        return pageBytes;
    }

    @Override
    public long usedBytes() {
        readGate.checkNotClosed();
        return pagesInUse.sum() * pageBytes;
    }

    @Override
    public long reservedBytes() {
        readGate.checkNotClosed();
        return (long) chunks.reservedPages() * pageBytes;
    }

    /** Runs {@code hook} before each page allocation, so that a test can fail the one it chooses. */
    public void beforeAllocation(Runnable hook) {
        beforeAllocation = hook;
    }

    /** Checks that no page has leaked, given what the structures hold. Writers must be stopped. */
    public void verify(long pagesHeld) {
        Damage.check(pagesInUse.sum() == pagesHeld, "pages in use that nothing holds", pagesInUse.sum() - pagesHeld);
        long spares = ownersWithSpares.stream().mapToLong(PageOwner::sparePages).sum();
        synchronized (this) {
            long lost = taken.cardinality() - pagesHeld - spares;
            Damage.check(lost == 0, "pages that are neither free nor owned", lost);
        }
    }

    @Override
    public void close() {
        Closures.refuseIfInside();
        writeGate.close();
        readGate.close();
        ownersWithSpares.clear();
        synchronized (this) {
            chunks.releaseAll();
        }
    }

    int newOwnerId() {
        return ownerIds.incrementAndGet();
    }

    void runAllocationHook() {
        beforeAllocation.run();
    }

    void countInUse(int pages) {
        pagesInUse.add(pages);
    }

    /** Takes the lowest free page and those after it, up to {@code wanted}; none if the pool is empty. */
    synchronized Extent take(int wanted) {
        int firstId = taken.nextClearBit(lowestFreeId);
        int endId = firstId;
        while (endId - firstId < wanted && endId <= maxPages && !taken.get(endId)) {
            endId++;
        }
        chunks.initialiseThrough(endId - 1);
        taken.set(firstId, endId);
        lowestFreeId = endId;
        return new Extent(firstId, endId - firstId);
    }

    /** Takes back a chain of free pages. */
    synchronized void giveBack(int firstId) {
        for (int pageId = firstId; pageId != PageHeader.NO_PAGE; pageId = PageHeader.next(address(pageId))) {
            taken.clear(pageId);
            lowestFreeId = Math.min(lowestFreeId, pageId);
        }
    }

    Set<PageOwner> ownersWithSpares() {
        return ownersWithSpares;
    }

    /** Calls in every owner's spare pages, and returns whether there were any. The caller holds no monitor. */
    boolean reclaimSpares() {
        boolean any = false;
        for (PageOwner owner : ownersWithSpares) {
            any |= owner.returnSpares();
        }
        return any;
    }

    OutOfPagesException full() {
        return new OutOfPagesException("All %,d pages of the %,d-byte memory cap are in use."
                .formatted(maxPages, (long) maxPages * pageBytes));
    }
}
