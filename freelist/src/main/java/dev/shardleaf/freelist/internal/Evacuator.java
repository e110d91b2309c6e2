package dev.shardleaf.freelist.internal;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;
import static dev.shardleaf.core.internal.page.PageHeader.NO_PAGE;

import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.index.IndexCompactor;
import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowFormat;
import java.util.function.LongUnaryOperator;

/**
 * Empties data pages by moving their rows, beside readers and writers. It waits for no writer and allocates no page in the
 * usual way, so it may run inside an allocation that has found memory full. Reusable, for one thread at a time.
 *
 * <p>The page to empty, the <i>victim</i>, is taken out of its bucket, so it gains no row. A row moves only while the index holds its entry
 * latched and still pointing to it; one that has no entry is about to be linked or freed by a writer, and stays. A victim's rows go to one
 * page if any can hold them all, so that related rows stay together.
 */
public final class Evacuator {
    /** How many pages a compaction empties while it holds its locks. */
    public static final int PAGES_PER_STEP = 16;

    /** How often it goes back for what writers were in the way of. */
    public static final int ROUNDS = 4;

    /** After this many pages that could not be emptied, the rest of a heap is taken to be no better. */
    private static final int MAX_FAILURES = 256;

    private final LongUnaryOperator move = this::move;
    private final int[] failedIds = new int[MAX_FAILURES];
    private byte[] copy = {};
    private boolean toLowPages;
    private boolean metWriter;
    private int targetId;

    @SuppressWarnings("NullAway.Init") // Set for the length of a call.
    private RowHeap heap;

    /** Repeats a step of compaction while a heap has garbage. Writers may make holes as fast as they are closed, so the steps are counted. */
    public static void repeatWhileGarbage(RowHeap heap, Runnable step) {
        int stepsLeft = heap.pagesInUse() / PAGES_PER_STEP + ROUNDS;
        do {
            step.run();
        } while (--stepsLeft > 0 && heap.garbageBytes() > 0);
    }

    /** Empties up to {@code wanted} pages, the emptiest first, into the holes of the others. Returns how many. */
    public int emptyWorstPages(RowHeap rows, IndexCompactor index, int wanted) {
        start(rows, false);
        Placement placement = heap.placement;
        placement.fileOpenPages();
        int refilings = placement.buckets.refilings();
        int emptied = 0;
        int failures = 0;
        try {
            for (int victimId; emptied < wanted && failures < MAX_FAILURES && (victimId = takeWorst()) != NO_PAGE; ) {
                failedIds[failures++] = victimId; // It stays out of its bucket, or it would be chosen again.
                if (evacuate(victimId, index)) {
                    giveBack(failedIds[--failures]);
                    emptied++;
                }
            }
        } finally {
            while (failures > 0) {
                giveBack(failedIds[--failures]);
            }
        }
        if (emptied < wanted && !metWriter) {
            placement.buckets.markCompacted(refilings);
        }
        return emptied;
    }

    /** Moves what a page holds, fragments included, out of the chunks that are being drained. It may be any that exists. */
    public void drain(RowHeap rows, IndexCompactor index, int pageId) {
        start(rows, true);
        heap.fragments.drainChains(pageId, copy);
        if (heap.pool.isDraining(pageId)) {
            heap.placement.fileOpenPages();
            if (heap.placement.takeIfFiled(pageId, 0) != NO_PAGE) {
                Latch.unlockUnchanged(heap.pool.address(pageId));
                try {
                    evacuate(pageId, index);
                } finally {
                    giveBack(pageId);
                }
            }
        }
    }

    private void start(RowHeap rows, boolean toLow) {
        heap = rows;
        toLowPages = toLow;
        metWriter = false;
        if (copy.length < 2 * heap.pageBytes) {
            copy = new byte[2 * heap.pageBytes];
        }
    }

    /** Takes the emptiest page, unlocked, if the others have room for its rows between them. */
    private int takeWorst() {
        int pageId = heap.placement.buckets.takeEmptiest();
        if (pageId != NO_PAGE && usedBytes(pageId) > heap.placement.buckets.roomBytes()) {
            giveBack(pageId);
            return NO_PAGE;
        }
        return pageId;
    }

    /** Returns whether the victim is now empty. */
    private boolean evacuate(int victimId, IndexCompactor index) {
        long victim = heap.pool.address(victimId);
        try {
            for (int slot = 0; slot < DataPage.slotCount(victim); slot++) {
                int recordBytes = copyKey(victim, slot);
                if (recordBytes > 0 && !(findTarget(victimId, recordBytes) && relink(Link.of(victimId, slot), index))) {
                    return false;
                }
            }
            return DataPage.recordCount(victim) == 0;
        } finally {
            leaveTarget();
        }
    }

    /** Copies the start of a slot's row, and returns the length of its record, or 0 if the slot is vacant. */
    private int copyKey(long page, int slot) {
        Latch.lock(page);
        try {
            int record = DataPage.record(page, slot, heap.pageBytes);
            if (record == DataPage.VACANT) {
                return 0;
            }
            int recordBytes = DataPage.recordBytes(page, record, heap.pageBytes);
            if (DataPage.isHead(record)) {
                heap.fragments.readStart(page, DataPage.offset(record), copy, 0);
            } else {
                MEMORY.read(page, DataPage.offset(record), copy, 0, recordBytes);
            }
            return recordBytes;
        } finally {
            Latch.unlockUnchanged(page);
        }
    }

    private boolean findTarget(int victimId, int recordBytes) {
        if (targetId != NO_PAGE && fitsTarget(recordBytes)) {
            return true;
        }
        leaveTarget();
        Placement placement = heap.placement;
        if (toLowPages) {
            targetId = placement.takeLow();
        } else {
            int allBytes = Math.min(usedBytes(victimId), placement.freshRoom());
            targetId = placement.takeFullest(Math.max(allBytes, recordBytes), Placement.GROUP_CANDIDATES);
            targetId = targetId != NO_PAGE ? targetId : placement.takeEmptiest(recordBytes);
        }
        if (targetId != NO_PAGE) {
            Latch.unlock(heap.pool.address(targetId));
        }
        return targetId != NO_PAGE;
    }

    /** A page that moves whole keeps its rows, even those that have grown past the fill factor. */
    private boolean fitsTarget(int recordBytes) {
        long target = heap.pool.address(targetId);
        return toLowPages ? DataPage.spareBytes(target) >= recordBytes : DataPage.hasRoom(target, recordBytes);
    }

    private boolean relink(long link, IndexCompactor index) {
        int keyLength = RowFormat.keyLength(copy, 0);
        boolean relinked = keyLength <= Index.maxKeyBytes(heap.pageBytes) // The public free list takes longer keys.
                && index.tryRelink(copy, RowFormat.keyOffset(copy, 0), keyLength, link, move);
        metWriter |= !relinked;
        return relinked;
    }

    /** Moves a record to the target, unless it has gone or no longer fits. A head takes its chain along. */
    private long move(long link) {
        long victim = heap.pool.address(Link.pageId(link));
        long target = heap.pool.address(targetId);
        Latch.lock(victim); // No one else ever holds two data pages, so there is no order to keep.
        Latch.lock(target);
        try {
            int record = DataPage.record(victim, Link.slot(link), heap.pageBytes);
            int recordBytes = DataPage.recordBytes(victim, record, heap.pageBytes);
            // A user of the public free list may free a row that still has its entry.
            if (record == DataPage.VACANT || DataPage.spareBytes(target) < recordBytes) {
                return link;
            }
            heap.noteDeadline(targetId, DataPage.earliestDeadline(victim));
            int offset = DataPage.prepare(target, recordBytes, heap.pageBytes);
            MEMORY.read(victim, DataPage.offset(record), copy, heap.pageBytes, recordBytes);
            MEMORY.write(target, offset, copy, heap.pageBytes, recordBytes);
            DataPage.remove(victim, Link.slot(link), heap.pageBytes);
            heap.moves++;
            return Link.of(targetId, DataPage.add(target, offset, DataPage.isHead(record)));
        } finally {
            Latch.unlock(target);
            Latch.unlock(victim);
        }
    }

    private int usedBytes(int pageId) {
        return DataPage.usedBytes(heap.pool.address(pageId), heap.pageBytes);
    }

    private void leaveTarget() {
        if (targetId != NO_PAGE) {
            giveBack(targetId);
            targetId = NO_PAGE;
        }
    }

    private void giveBack(int pageId) {
        Latch.lock(heap.pool.address(pageId));
        heap.placement.giveBack(pageId);
    }
}
