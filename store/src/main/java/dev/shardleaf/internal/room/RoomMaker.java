package dev.shardleaf.internal.room;

import dev.shardleaf.StorageException;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.sync.Closures;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.internal.partition.Eviction;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.PagePartitions;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds room in a full store, at the least loss: it removes expired rows, then closes large holes, and only then evicts.
 * Thread-safe, inside the write gate.
 *
 * <p>A partition's rows cannot go from under a write to it. So a writer of an evicting partition does not make room inside an
 * allocation, as all others do. It lets go of the index, keeps its turn, calls {@link #makeRoomIn} and goes on.
 */
public final class RoomMaker {
    /** A hash index grows by rewriting a few buckets, and makes do with a chain if it cannot. */
    private static final int PAGES_FOR_HASH_GROWTH = 32;

    // What is kept free for a snapshot: some pages, and one part in so many of the cap.
    private static final int LEAST_HEADROOM_PAGES = 8;
    private static final int HEADROOM_PARTS = 32;
    private static final long MAX_HEADROOM_BYTES = 8 << 20;

    private static final int MAX_FAILURES = 8;

    /** Pages that are changing hands can be missed by one look. */
    private static final int LOOKS = 3;

    /** How long to wait while other writers hold all that could go. It is bounded because they may be waiting for us. */
    private static final long PATIENCE_NANOS = 10_000_000_000L;

    private static final long PAUSE_NANOS = 200_000;

    private final PagePool pool;
    private final Reclaimer reclaimer;
    private final Scavenger scavenger;
    private final Eviction eviction;
    private final Harvester harvester;

    public RoomMaker(
            PagePool pool,
            Reclaimer reclaimer,
            Eviction eviction,
            PagePartitions pagePartitions,
            Supplier<List<LocalPartition>> partitions) {
        this.pool = pool;
        this.reclaimer = reclaimer;
        this.scavenger = new Scavenger(partitions);
        this.eviction = eviction;
        this.harvester = new Harvester(pool, eviction, pagePartitions, partitions);
    }

    /** Makes some room for an allocation that is the first of this many, and returns whether it did. */
    public boolean makeRoom(int pages) {
        if (!eviction.isActive()) {
            return reclaim(null) || scavenger.makeRoom();
        }
        long giveUpAt = System.nanoTime() + PATIENCE_NANOS;
        for (int looks = 0; !takeStep(null, pages); ) {
            looks = eviction.othersHoldPages() ? 0 : looks + 1;
            if (looks == LOOKS || !isWorthWaiting(pages, giveUpAt)) {
                return false;
            }
            if (looks == 0) {
                pause();
                if (pool.untakenPages() >= pages) {
                    break;
                }
            }
        }
        return true;
    }

    /**
     * Removes expired rows if a write of so many bytes may need their room, which its allocations could not do in its own
     * partitions. The writer of an evicting table does that when it has to.
     */
    public void reclaimAhead(long bytes) {
        long pages = 2 * bytes / pool.pageSize() + PAGES_FOR_HASH_GROWTH;
        while (pool.freePageCount() < pages && reclaimer.reclaimSome(null)) {}
    }

    /**
     * Evicts ahead of a snapshot, for the old versions and the new rows that it will see. Once it is open, an evicted row only
     * moves to its keeping. The caller is outside the gates.
     */
    public void makeHeadroom() {
        if (!eviction.isActive()) {
            return;
        }
        long wanted =
                Math.min(pool.maxBytes() / HEADROOM_PARTS, MAX_HEADROOM_BYTES) / pool.pageSize() + LEAST_HEADROOM_PAGES;
        if (pool.freePageCount() < wanted / 2) {
            Closures.refuseIfInside();
            pool.writeGate().enter();
            try {
                for (long steps = 2 * wanted;
                        steps > 0 && pool.freePageCount() < wanted && takeStep(null, 1);
                        steps--) {}
            } catch (StorageException e) {
                // An eviction cannot be logged, but then no write can, and reading needs no room.
            } finally {
                pool.writeGate().leave();
            }
        }
    }

    /** Has an owner gather this many spare pages, or as many as eviction can free. The caller has taken no partition over. */
    public void fillReserve(PageOwner reserve, long pages) {
        int wanted = (int) Math.min(pages, pool.freeOrEvictablePages());
        if (eviction.isActive() && wanted > 0) {
            gather(null, reserve, Math.max(1, wanted / 2), wanted, RoomMaker::pause);
        }
    }

    /** Makes room without evicting, for a writer who has let go of the index, and returns whether it did. */
    public boolean makeRoomBetweenWrites() {
        return reclaim(null) || scavenger.makeRoom() || reclaimer.reclaimPatiently();
    }

    /**
     * Makes room in an evicting partition, and returns whether it did. The caller has its turn, has recorded its changes and holds
     * no index lock. Pages that are freed for it stay with it until {@link PageOwner#stopGathering}.
     *
     * @param rowBytes the length of the row that found no room
     * @param laterRows how many more rows the caller has for the partition
     * @param failures how often that row has found no room
     * @param pause lets other threads get on for a moment
     */
    public boolean makeRoomIn(LocalPartition own, int rowBytes, int laterRows, int failures, Runnable pause) {
        int pages = own.holding().data().heap.chainPages(rowBytes);
        if (failures == 1 && pages == 0 && makeHoles(own, 1 + laterRows)) {
            return true;
        }
        PageOwner owner = own.holding().data().owner;
        int forIndex = own.table().order() == KeyOrder.HASH
                ? Math.min(owner.pagesInUse() / PAGES_FOR_HASH_GROWTH, PAGES_FOR_HASH_GROWTH)
                : 0;
        int needed = pages == 0 ? 1 : pages + RowHeap.PAGES_BESIDE_CHAIN;
        int wanted = needed + forIndex + (1 << failures) / 8;
        if (failures > 2) { // What seemed to be needed was not enough, so the rest is worth waiting for too.
            needed = (int) Math.max(needed, Math.min(wanted, pool.freeOrEvictablePages()));
        }
        return failures <= MAX_FAILURES && gather(own, owner, needed, wanted, pause);
    }

    public static void pause() {
        LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(PAUSE_NANOS));
    }

    private boolean makeHoles(LocalPartition own, int rows) {
        return reclaimer.reclaimSome(own) || harvester.closeHoles(own) || harvester.evictRows(own, rows);
    }

    /** Gives an owner the spare pages that it wants or, if there is nothing left to evict, at least those that it needs. */
    private boolean gather(@Nullable LocalPartition own, PageOwner owner, int needed, int wanted, Runnable pause) {
        long giveUpAt = System.nanoTime() + PATIENCE_NANOS;
        for (int spares; (spares = owner.gatherSpares(wanted)) < wanted; ) {
            if (!takeStep(own, needed)) {
                if (spares >= needed) {
                    return true;
                }
                owner.stopGathering(); // Another writer may be waiting for these, with the rest of what we need.
                if (!isWorthWaiting(needed, giveUpAt)) {
                    return false;
                }
                pause.run();
            }
        }
        return true;
    }

    /** Evicts only if that can end with this many pages free. */
    private boolean takeStep(@Nullable LocalPartition own, int pages) {
        return pool.reclaimSpares()
                || reclaim(own)
                || harvester.closeHoles(own)
                || ((pages == 1 || eviction.couldFree(pages)) && harvester.evictPage(own))
                || scavenger.makeRoom();
    }

    /** Removes some expired rows, and closes their holes if need be, or one write would have to remove all that are due. */
    private boolean reclaim(@Nullable LocalPartition own) {
        boolean removed = reclaimer.reclaimSome(own);
        if (removed && pool.freePageCount() == 0) {
            scavenger.makeRoom();
        }
        return removed;
    }

    /** Returns whether what is needed is there, and so must be in other threads' hands. */
    private boolean isWorthWaiting(int pages, long giveUpAt) {
        return eviction.couldFree(pages) && System.nanoTime() - giveUpAt < 0;
    }
}
