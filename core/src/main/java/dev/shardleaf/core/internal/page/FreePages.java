package dev.shardleaf.core.internal.page;

import static dev.shardleaf.core.internal.page.PageHeader.NO_PAGE;

import java.util.BitSet;

/** Knows which pages of a pool no one has taken, and hands them out in runs, lowest ids first. Thread-safe. */
final class FreePages {
    /** Contiguous page ids. */
    record Run(int firstId, int pages) {}

    private final Chunks chunks;
    private final int maxPages;
    private final BitSet taken = new BitSet();
    private int takenPages;
    private volatile int limit;
    private int lowestFreeId = 1;

    FreePages(Chunks chunks, int maxPages) {
        this.chunks = chunks;
        this.maxPages = maxPages;
        this.limit = maxPages;
    }

    /** Returns how many pages may be taken at once. It takes no lock. */
    int limit() {
        return limit;
    }

    void limitTo(int pages) {
        limit = Math.min(pages, maxPages);
    }

    /**
     * Takes the lowest free page and those after it in its chunk, up to {@code wanted}; none if no page up to {@code
     * lastId} is free. Runs shrink as the pool fills, so that few pages lie idle when one is needed.
     */
    synchronized Run take(int wanted, int lastId) {
        int firstId = taken.nextClearBit(lowestFreeId);
        if (firstId > lastId || takenPages >= limit) {
            return new Run(firstId, 0);
        }
        int most = Math.max(1, Math.min(wanted, (limit - takenPages) / 8));
        int endId = endOfFreeRun(firstId, Math.min(firstId + most, chunks.lastIdOfChunk(firstId) + 1));
        Run run = new Run(firstId, endId - firstId);
        chunks.initialise(endId - 1);
        taken.set(firstId, endId);
        takenPages += run.pages();
        lowestFreeId = endId;
        return run;
    }

    private int endOfFreeRun(int firstId, int mostEndId) {
        if (firstId >= taken.length()) {
            return mostEndId;
        }
        int endId = firstId + 1;
        while (endId < mostEndId && !taken.get(endId)) {
            endId++;
        }
        return endId;
    }

    synchronized void giveBack(int firstId, int pages) {
        taken.clear(firstId, firstId + pages);
        takenPages -= pages;
        lowestFreeId = Math.min(lowestFreeId, firstId);
    }

    /** Takes back pages that are chained through their headers. */
    synchronized void giveBackChain(int firstId) {
        for (int pageId = firstId; pageId != NO_PAGE; pageId = PageHeader.next(chunks.address(pageId))) {
            giveBack(pageId, 1);
        }
    }

    synchronized int takenPages() {
        return takenPages;
    }

    synchronized int highestTakenId() {
        return Math.max(NO_PAGE, taken.length() - 1);
    }

    /** No thread may be touching any page. */
    synchronized void releaseFreeChunks() {
        chunks.releaseAllBut(taken);
    }

    /** No thread may touch a page again. */
    synchronized void releaseAllChunks() {
        chunks.releaseAllBut(new BitSet());
    }
}
