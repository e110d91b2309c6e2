package dev.shardleaf.internal.room;

import dev.shardleaf.StorageException;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.RowFormat;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.internal.partition.Eviction;
import dev.shardleaf.internal.partition.Expiry;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.PagePartitions;
import dev.shardleaf.internal.partition.PartitionLocks;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.partition.RoomRequest;
import dev.shardleaf.internal.partition.RoomSource;
import dev.shardleaf.internal.partition.SortedBatch;
import dev.shardleaf.internal.threads.Crew;
import dev.shardleaf.internal.versions.Snapshots;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The one source of room in a full store. It tries the cures in the order of what they cost the user: it removes expired rows, then
 * compacts, then evicts, and else refuses. It knows how many pages eviction could free, and evicts nothing for a write that would not fit
 * even then. Thread-safe.
 *
 * <p>Writers who need pages are served one at a time, so that small writes cannot keep taking the pages that a large one is collecting. A
 * writer who waits here keeps its partition's turn, which keeps a closure's result right, but lends the partition to whoever is being
 * served. So waiters never wait for each other, and the only wait is for writers who are at work.
 */
public final class Room implements RoomSource {
    /** A write whose pages keep going elsewhere is refused in the end. */
    private static final int MAX_REQUESTS = 12;

    /** A pass finds no victim if another writer fills the only pages just after it has looked there. */
    private static final int PASSES_TO_EVICT = 4;

    /** Of a bound, no more than one part in so many is freed for pages that a write can do without. */
    private static final int SPARE_PARTS_OF_BOUND = 16;

    /** A hash index grows by rewriting a few buckets, and makes do with a chain if it cannot. */
    private static final int PAGES_FOR_HASH_GROWTH = 32;

    // What is kept free for a snapshot from its start: some pages, and one part in so many of the cap.
    private static final int LEAST_HEADROOM_PAGES = 8;
    private static final int HEADROOM_PARTS = 32;
    private static final long MAX_HEADROOM_BYTES = 8 << 20;

    /** Fewer old versions than this can wait on the heap until the end of their write. */
    private static final long QUEUED_VERSION_BYTES = 1 << 20;

    private final PagePool pool;
    private final Snapshots snapshots;
    private final Eviction eviction;
    private final Expirer expirer;
    private final Compactor compactor;
    private final Evictor evictor;
    private final ReentrantLock serving = new ReentrantLock(true);
    private final Set<Thread> waiters = ConcurrentHashMap.newKeySet();

    public Room(
            PagePool pool,
            Snapshots snapshots,
            Expiry expiry,
            Eviction eviction,
            PagePartitions pagePartitions,
            Supplier<List<LocalPartition>> partitions) {
        this.pool = pool;
        this.snapshots = snapshots;
        this.eviction = eviction;
        this.expirer = new Expirer(pool, expiry, pagePartitions, snapshots);
        this.compactor = new Compactor(pool, pagePartitions, partitions);
        this.evictor = new Evictor(pool, eviction, pagePartitions);
        expiry.removeWith(expirer::removeAll);
        pool.whenFull(pages -> makeRoom(new RoomRequest(null).pages(pages, pages)));
    }

    public Expirer expirer() {
        return expirer;
    }

    @Override
    public boolean prepare(SortedBatch batch, boolean onlyKeys) {
        // An evicting table's later rows evict its earlier ones.
        boolean mayEvict = batch.rows().size() < 2 || batch.table().evicts() || expireFor(batch, onlyKeys);
        long versionPages = snapshots.openCount() > 0 ? pagesForVersions(batch) : 0;
        if (mayEvict && versionPages == 0) {
            return true;
        }
        boolean fits = pool.freeOrEvictablePages() >= PageEstimate.of(batch, false);
        if (fits) {
            evictUntilFree(versionPages);
        }
        return fits || mayEvict;
    }

    @Override
    public RoomRequest requestFor(List<SortedBatch> commit, PageOwner receiver) {
        long pages = PageEstimate.of(commit);
        RoomRequest request = new RoomRequest(receiver).pages(1, pages);
        request.mayEvict = pool.freeOrEvictablePages() >= pages;
        return request;
    }

    @Override
    public void prepareForVersions(List<SortedBatch> commit) {
        long pages = 0;
        for (SortedBatch batch : commit) {
            pages = Math.max(pages, pagesForVersions(batch));
        }
        if (pages > 0 && pool.freeOrEvictablePages() >= PageEstimate.of(commit)) {
            evictUntilFree(pages);
        }
    }

    /** Evicts a little ahead of a snapshot, so that a short one loses no rows to eviction. The caller is outside the gates. */
    public void prepareForSnapshot() {
        long pages =
                Math.min(pool.maxBytes() / HEADROOM_PARTS, MAX_HEADROOM_BYTES) / pool.pageSize() + LEAST_HEADROOM_PAGES;
        if (eviction.isActive() && pool.freePageCount() < pages / 2) {
            try {
                pool.write(() -> evictUntilFree(pages));
            } catch (StorageException e) {
                // An eviction cannot be logged, but then no write can, and reading needs no room.
            }
        }
    }

    @Override
    public boolean makeRoom(RoomRequest request) {
        if (++request.asked > MAX_REQUESTS) {
            return false;
        }
        try {
            return (request.asked == 1 && makeHoles(request)) || awaitPages(request);
        } catch (Error e) {
            throw pool.stop(e);
        }
    }

    @Override
    public void checkCanFitBound(SortedBatch commit) {
        RawTable table = commit.table();
        long limit = table.budget().limit();
        long mostPages = 2L * commit.unsorted().bytes() / pool.pageSize()
                + (long) RowHeap.PAGES_BESIDE_CHAIN * commit.sections();
        if (mostPages > limit && PageEstimate.of(commit, false) > limit) {
            throw table.full(table.budget().full());
        }
    }

    @Override
    public void fitBound(RawTable table, long pages) {
        Visit visit = new Visit(new RoomRequest(null), waiters, false);
        long lastCuredAt = System.nanoTime();
        // Other writers may take what is freed, so the steps are bounded by what there was to do.
        long steps = pages <= table.budget().limit()
                ? MAX_REQUESTS * (pages - Math.min(pages, table.budget().left()))
                : 0;
        try {
            while (table.budget().left() < pages && steps > 0) {
                if (cureBound(visit, table, true)) {
                    steps--;
                    lastCuredAt = System.nanoTime();
                } else if (!visit.pauseIfWorthwhile(System.nanoTime() - lastCuredAt)) {
                    break;
                }
            }
        } catch (Error e) {
            throw pool.stop(e);
        }
    }

    @Override
    public long countLive(List<LocalPartition> partitions) {
        return expirer.countLive(partitions);
    }

    @Override
    public void removeExpired() {
        if (expirer.isAnyDue()) { // It reads the clock without failing.
            expirer.removeAll();
        }
    }

    /** Removes expired rows, frees every page that it can, and gives the emptied chunks back. The caller is outside the gates. */
    public void compactAll() {
        expirer.removeAll();
        eviction.fitPolicies();
        compactor.compactAll(eviction::fitPolicies);
    }

    /** Removes expired rows whose room a batch may need. Returns false if only an estimate can tell whether to evict for it. */
    private boolean expireFor(SortedBatch batch, boolean onlyKeys) {
        long mostBytes = onlyKeys ? RowFormat.MAX_ROW_BYTES : batch.unsorted().bytes();
        long mostPages = 2 * mostBytes / pool.pageSize() + PAGES_FOR_HASH_GROWTH;
        if (pool.freePageCount() >= mostPages) {
            return true;
        }
        // Once a journaled partition is half written, no row can be removed from it until the rest is.
        for (Visit visit = new Visit(); pool.freePageCount() < mostPages && expirer.removeSome(visit); ) {}
        return onlyKeys || !eviction.isActive() || pool.freeOrEvictablePages() >= mostPages;
    }

    /** Returns how many pages to evict for the old versions that a batch will leave. */
    private long pagesForVersions(SortedBatch batch) {
        long bytes = eviction.isActive() ? PageEstimate.replacedBytes(batch) : 0;
        return bytes > QUEUED_VERSION_BYTES ? Math.min(3 * bytes / 2 / pool.pageSize(), snapshots.pagesLeft()) : 0;
    }

    /** The usual way of a full cache: the new rows take the places of old ones in the same partition, so writers do not meet here. */
    private boolean makeHoles(RoomRequest request) {
        if (request.smallRows == 0
                || request.held.isEmpty()
                || !eviction.isActive()
                || !request.held.get(0).evicts()) {
            return false;
        }
        Visit visit = new Visit(request, waiters, false);
        long left = request.held.get(0).table().budget().left();
        boolean mayGrow = left > request.wantedPages + pagesForHashGrowth(request);
        if (left < 0 || (mayGrow && evictor.drawRival(visit) != null)) {
            return false;
        }
        return expirer.removeSome(visit)
                || compactor.closeLargeHoles(visit)
                || evictor.evictRows(visit, request.held.get(0), request.smallRows);
    }

    private boolean awaitPages(RoomRequest request) {
        // A write that has failed with its own pages needs more than those, and rather too many than a round for each.
        int least = request.asked == 1 ? request.leastPages : Math.max(request.leastPages, request.lastGranted + 1);
        int wanted = Math.max(least, request.wantedPages + request.wantedPages / 4 * (request.asked - 1))
                + (1 << request.asked) / 8
                + pagesForHashGrowth(request);
        Visit visit = new Visit(request, waiters, true);
        Thread writer = Crew.chief();
        long start = System.nanoTime();
        request.held.forEach(partition -> partition.locks.setLoan(request.loan));
        waiters.add(writer);
        try {
            int passesLeft = request.mayEvict && eviction.isActive() ? PASSES_TO_EVICT : 1;
            while (!serve(request, least, wanted, visit)) {
                if (!visit.pauseIfWorthwhile(System.nanoTime() - start) && --passesLeft == 0) {
                    visit.noteVainWait();
                    return false;
                }
            }
            return true;
        } finally {
            waiters.remove(writer);
            endLoans(request);
        }
    }

    /** Applies cures until the request has what it wants. Returns whether it has what it needs, or has holes that may do. */
    private boolean serve(RoomRequest request, int least, int wanted, Visit visit) {
        gather(request, 0); // Whoever is served before us may need these.
        serving.lock();
        try {
            pool.writeGate().checkNotFailed();
            boolean evicts =
                    request.mayEvict && eviction.isActive() && (least == 1 || pool.freeOrEvictablePages() >= least);
            boolean cured = false;
            int pages;
            while ((pages = gather(request, wanted)) < wanted && cure(request, least, wanted, visit, evicts)) {
                cured = true;
            }
            // A commit that has gathered the last pages may be waiting for this writer's pins.
            if (pages < least
                    && (request.receiver == null || !request.receiver.isIdleReserve())
                    && pool.reclaimIdleReserves()) {
                pages = gather(request, wanted);
            }
            request.lastGranted = Math.min(pages, wanted);
            RawTable bounded = tableAtBound(request, least);
            if (pages >= least || (cured && request.smallRows > 0 && (!evicts || bounded != null))) {
                return true;
            }
            boolean couldFit = bounded != null
                    && request.mayEvict
                    && bounded.evicts()
                    && least < bounded.budget().limit();
            if (bounded == null ? pool.freePageCount() >= least : couldFit) { // Other writers have them in hand.
                visit.waitFor(null, evicts ? Visit.PATIENCE_TO_EVICT_NANOS : Visit.BRIEF_PATIENCE_NANOS);
            }
            gather(request, 0);
            return false;
        } finally {
            serving.unlock();
        }
    }

    /** Cures the table's bound if that is what lacks pages, and otherwise the store. */
    private boolean cure(RoomRequest request, int least, int wanted, Visit visit, boolean evicts) {
        RawTable table = tableAtBound(request, wanted);
        if (table == null) {
            return cure(visit, evicts);
        }
        long limit = table.budget().limit();
        boolean hasEnough = tableAtBound(request, (int) Math.max(least, limit / SPARE_PARTS_OF_BOUND)) == null;
        return hasEnough
                ? gather(request, wanted) < least && cure(visit, evicts)
                : cureBound(visit, table, request.mayEvict && least < limit);
    }

    /** Returns the table that a request is for, if its bound has kept it from so many pages. */
    private static @Nullable RawTable tableAtBound(RoomRequest request, int pages) {
        return request.receiver != null && request.receiver.lacksBudgetFor(pages) ? request.table : null;
    }

    /** Like {@link #cure(Visit, boolean)}, for the pages of one table. */
    private boolean cureBound(Visit visit, RawTable table, boolean mayEvict) {
        long left = table.budget().left();
        if (expirer.removeSome(visit)) {
            if (table.budget().left() <= left) {
                compactor.freeSomePages(visit, table.usedPartitions());
            }
            return true;
        }
        return (mayEvict && table.evicts() && evictor.evictPageOf(visit, table))
                || compactor.freeSomePages(visit, table.usedPartitions());
    }

    /** Applies the cheapest cure that does anything. Small holes are left until eviction has failed, since new rows will fill them. */
    private boolean cure(Visit visit, boolean evicts) {
        return pool.reclaimSpares()
                || expire(visit)
                || (evicts && (compactor.closeLargeHoles(visit) || evictor.evictPage(visit)))
                || compactor.freeSomePages(visit);
    }

    /** Closes the holes too if need be, or one write would have to remove all the rows that are due. */
    private boolean expire(Visit visit) {
        boolean removed = expirer.removeSome(visit);
        if (removed && pool.freePageCount() <= 0) {
            compactor.freeSomePages(visit);
        }
        return removed;
    }

    /** Has so many pages kept for a request, as far as they are free, and returns how many it has. */
    private int gather(RoomRequest request, int pages) {
        return request.receiver == null ? pool.untakenPages() : request.receiver.gatherSpares(pages);
    }

    /** Waits for the one who is being served, who may be at work in them. */
    private void endLoans(RoomRequest request) {
        if (!request.held.isEmpty()) {
            while (!serving.tryLock()) { // Queueing would allocate, and this must not fail.
                LockSupport.parkNanos(20_000);
            }
            for (int i = 0; i < request.held.size(); i++) {
                request.held.get(i).locks.setLoan(PartitionLocks.Loan.NONE);
            }
            serving.unlock();
        }
    }

    /** Evicts what it can without waiting. The pages stay free for anyone. */
    private void evictUntilFree(long pages) {
        Visit visit = new Visit();
        long reachable = Math.min(pages, pool.freeOrEvictablePages());
        for (long steps = 2 * reachable; steps > 0 && pool.freePageCount() < reachable && cure(visit, true); steps--) {}
    }

    private static int pagesForHashGrowth(RoomRequest request) {
        boolean isHash =
                !request.held.isEmpty() && request.held.get(0).table().order().isHashed();
        return isHash && request.receiver != null
                ? Math.min(request.receiver.pagesInUse() / PAGES_FOR_HASH_GROWTH, PAGES_FOR_HASH_GROWTH)
                : 0;
    }
}
