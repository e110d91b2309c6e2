package dev.shardleaf.core.internal.page;

import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.PageMemory;
import dev.shardleaf.core.internal.alert.Damage;
import dev.shardleaf.core.internal.sync.Closures;
import dev.shardleaf.core.internal.sync.Gate;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntConsumer;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * All the pages under one cap. {@link PageOwner}s take them in extents, lowest ids first.
 *
 * <p>A chunk is released only while both gates are shut or closed. So a thread inside a gate may read any page whose id
 * it has come by since it entered, however stale. Reads and writes have a gate each, so that a check of the whole store
 * can stop the writers alone, and so that a closure can read from inside a write.
 */
public final class PagePool implements PageMemory {
    public static final int MAX_PAGE_BYTES = 32 << 10;

    private static final int MIN_PAGE_BYTES = 512;
    private static final int MIN_PAGES = 4;
    private static final int MAX_PAGES = 1 << 30;

    private final int pageBytes;
    private final int maxPages;
    private final String fullMessage;
    private final Chunks chunks;
    private final FreePages freePages;
    private final Gate readGate;
    private final Gate writeGate;
    private final OwnerIds ownerIds = new OwnerIds(Integer.MAX_VALUE);
    private final PageCounts counts = new PageCounts();
    private final Set<PageOwner> ownersWithSpares = ConcurrentHashMap.newKeySet();
    private final DeadlineTree deadlines = new DeadlineTree();
    private volatile @Nullable Runnable beforeAllocation;

    private volatile IntPredicate roomMaker = pages -> false;

    /** The pages past this one are {@linkplain #isDraining draining}. */
    private volatile int lastKeptId = Integer.MAX_VALUE;

    public PagePool(long maxBytes, int pageBytes, String closedMessage) {
        this(maxBytes, 0, pageBytes, closedMessage);
    }

    /** Creates a pool that may pass its cap by so many bytes, until {@link #keepBack} is called. */
    public PagePool(long maxBytes, long overdraftBytes, int pageBytes, String closedMessage) {
        checkPageSize(pageBytes);
        if (maxBytes / pageBytes < MIN_PAGES) {
            throw new IllegalArgumentException("The memory cap is %d bytes. Raise it to at least %d, which is %d pages."
                    .formatted(maxBytes, MIN_PAGES * pageBytes, MIN_PAGES));
        }
        this.pageBytes = pageBytes;
        this.maxPages = (int) Math.min(maxBytes / pageBytes, MAX_PAGES);
        this.fullMessage = "All %,d pages of the %,d-byte memory cap are in use.".formatted(maxPages, maxBytes());
        int allPages = (int) Math.min(maxPages + overdraftBytes / pageBytes, MAX_PAGES);
        this.chunks = new Chunks(allPages, pageBytes, Runtime.getRuntime().availableProcessors() / 2);
        this.freePages = new FreePages(chunks, allPages);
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

    /** Hands out no page while fewer than so many of the cap's would be left. */
    public void keepBack(int pages) {
        freePages.limitTo(maxPages - pages);
    }

    /**
     * Refuses every later call, because an error has cut a change short, and returns that error. Call it before letting go of the locks
     * that cover the change.
     */
    public Error stop(Error cause) {
        writeGate.fail(cause);
        readGate.fail(cause);
        return cause;
    }

    public boolean isStopped() {
        return writeGate.hasFailed();
    }

    /** Runs a change that calls no user code, inside the write gate. An error {@linkplain #stop stops} the pool. */
    public void write(Runnable change) {
        Closures.admitWrite(this);
        writeGate.enter();
        try {
            change.run();
        } catch (Error e) {
            throw stop(e);
        } finally {
            writeGate.leave();
        }
    }

    /** Returns what knows where the rows with the earliest deadlines are. */
    public DeadlineTree deadlines() {
        return deadlines;
    }

    public long address(int pageId) {
        return chunks.address(pageId);
    }

    /** Returns whether an id of unknown origin is safe to pass to {@link #address}. */
    public boolean exists(int pageId) {
        return chunks.exists(pageId);
    }

    @Override
    public int pageSize() {
        return pageBytes;
    }

    @Override
    public long usedBytes() {
        readGate.checkNotClosed();
        return counts.inUse() * pageBytes;
    }

    @Override
    public long reservedBytes() {
        readGate.checkNotClosed();
        return (long) chunks.reservedPages() * pageBytes;
    }

    public long maxBytes() {
        return (long) maxPages * pageBytes;
    }

    /** Returns the pages in use of each kind, which is exact while no one writes. */
    public long[] pagesByKind() {
        return counts.byKind();
    }

    /** Returns the highest id that any owner or writer has, or 0. */
    public int highestTakenId() {
        return freePages.highestTakenId();
    }

    /** Returns about how many pages are not in use, of all that the cap allows. */
    public long freePageCount() {
        return freePages.limit() - counts.inUse();
    }

    /** Returns how many pages are free or {@linkplain PageOwner#setEvictable evictable}. One that changes sides is not missed. */
    public long freeOrEvictablePages() {
        return freePages.limit() - counts.unevictable();
    }

    /** Returns how many pages anyone could take at once, because no owner or writer has them. */
    public int untakenPages() {
        return freePages.limit() - freePages.takenPages();
    }

    /** Runs {@code hook} before each page allocation, so that a test can fail the one it chooses. */
    public void beforeAllocation(Runnable hook) {
        beforeAllocation = hook;
    }

    /**
     * Sets what the allocations of some {@linkplain PageOwner#setMakesRoom owners} run before they report that memory is full. It is
     * given how many pages are needed in all, and returns whether it made some room.
     */
    public void whenFull(IntPredicate newRoomMaker) {
        roomMaker = newRoomMaker;
    }

    /** Makes a little room towards this many pages, and returns whether it did. The caller holds no latch or monitor. */
    public boolean makeRoom(int pages) {
        return roomMaker.test(pages);
    }

    /** Calls in the owners' spare pages, and returns whether there were any. */
    public boolean reclaimSpares() {
        boolean any = false;
        for (PageOwner owner : ownersWithSpares) {
            any |= owner.yieldSpares();
        }
        return any;
    }

    /** Calls in what idle {@linkplain PageOwner#newReserve reserves} have gathered, and returns whether there was any. */
    public boolean reclaimIdleReserves() {
        boolean any = false;
        for (PageOwner owner : ownersWithSpares) {
            any |= owner.isIdleReserve() && owner.returnSpares();
        }
        return any;
    }

    /**
     * Gives memory back to the system. {@code movePages} is to move the pages that are {@linkplain #isDraining draining},
     * given the highest id in use; every chunk that is then free is released. One thread at a time, outside the gates.
     */
    public void shrink(IntConsumer movePages) {
        writeGate.enter();
        try {
            reclaimSpares();
            lastKeptId = chunks.lastIdOfChunk(Math.max(1, freePages.takenPages()));
        } finally {
            writeGate.leave();
        }
        try {
            movePages.accept(freePages.highestTakenId());
        } finally {
            lastKeptId = Integer.MAX_VALUE;
        }
        releaseFreeChunks();
    }

    /** Returns whether a page lies in a chunk that {@link #shrink} wants emptied. */
    public boolean isDraining(int pageId) {
        return pageId > lastKeptId;
    }

    public boolean hasDrainingPages() {
        return isDraining(freePages.highestTakenId());
    }

    /** Returns the id of the owner of any page, if it is of this kind, and else 0. It is only a hint. */
    public int ownerOf(int pageId, int kind) {
        readGate.enter();
        try {
            return ownerInsideGate(pageId, kind);
        } finally {
            readGate.leave();
        }
    }

    /** Like {@link #ownerOf}, for a caller who is inside either gate. */
    public int ownerInsideGate(int pageId, int kind) {
        return exists(pageId) && PageHeader.kind(address(pageId)) == kind ? ownerInsideGate(pageId) : 0;
    }

    /** The same, for a page of any kind. */
    public int ownerInsideGate(int pageId) {
        return exists(pageId) ? PageHeader.ownerId(address(pageId)) : 0;
    }

    /** Checks that no page has leaked, given what the structures hold. Writers must be stopped. */
    public void verify(long pagesHeld) {
        Damage.check(counts.inUse() == pagesHeld, "pages in use that nothing holds", counts.inUse() - pagesHeld);
        long spares = ownersWithSpares.stream().mapToLong(PageOwner::sparePages).sum();
        long lost = freePages.takenPages() - pagesHeld - spares;
        Damage.check(lost == 0, "pages that are neither free nor owned", lost);
    }

    @Override
    public void close() {
        Closures.refuseIfInside();
        writeGate.close();
        readGate.close();
        ownersWithSpares.clear();
        freePages.releaseAllChunks();
    }

    OwnerIds ownerIds() {
        return ownerIds;
    }

    void runAllocationHook(int pages) {
        Runnable hook = beforeAllocation;
        for (int page = 0; hook != null && page < pages; page++) {
            hook.run();
        }
    }

    PageCounts counts() {
        return counts;
    }

    FreePages freePages() {
        return freePages;
    }

    int lastKeptId() {
        return lastKeptId;
    }

    Set<PageOwner> ownersWithSpares() {
        return ownersWithSpares;
    }

    OutOfPagesException full() {
        return new OutOfPagesException(fullMessage);
    }

    private void releaseFreeChunks() {
        writeGate.shut(); // First, because a closure may read.
        try {
            reclaimSpares();
            readGate.shut();
            try {
                freePages.releaseFreeChunks();
            } finally {
                readGate.reopen();
            }
        } finally {
            writeGate.reopen();
        }
    }
}
