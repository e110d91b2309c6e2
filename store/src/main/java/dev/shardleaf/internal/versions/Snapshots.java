package dev.shardleaf.internal.versions;

import dev.shardleaf.core.internal.alert.Alerts;
import dev.shardleaf.core.internal.alert.Damage;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.sync.Closures;
import dev.shardleaf.internal.versions.Keepers.Keeper;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;

/** A store's open snapshots, and the pages that they keep in use. Thread-safe. */
public final class Snapshots {
    public static final double DEFAULT_SHARE = 0.25;

    private static final long FIRST_PATIENCE_NANOS = 4_000_000;

    /** How often a queue that finds no page has room made for it. */
    private static final int MAX_ROOM_ROUNDS = 64;

    /** A split needs several pages at once, so each round asks for this many more. */
    private static final int PAGES_PER_ROUND = 4;

    // How many transactions have committed or met a conflict, and how many snapshots have failed.
    public final LongAdder commits = new LongAdder();
    public final LongAdder conflicts = new LongAdder();
    public final LongAdder failures = new LongAdder();

    final PagePool pool;
    private final ConcurrentSkipListMap<Long, Viewpoint> open = new ConcurrentSkipListMap<>();

    /** Openers who wait for a slow write take turns, or each would shut the gate during the others' pauses. */
    private final ReentrantLock slowOpener = new ReentrantLock();

    // What holds pages for snapshots.
    final Keepers keepers = new Keepers();
    final Set<Generation> discarded = ConcurrentHashMap.newKeySet();
    final AtomicLong pages = new AtomicLong();

    /** The histories with a queue to store after the write. */
    final Set<History> unflushed = ConcurrentHashMap.newKeySet();

    private volatile long maxPages;

    // Changed under the monitor.
    private volatile int openCount;
    volatile long lastNumber;

    /** The number of the newest open snapshot, or 0. */
    volatile long newest;

    public Snapshots(PagePool pool) {
        this.pool = pool;
        limitTo(DEFAULT_SHARE);
    }

    /** Sets the share of the cap that old versions may take. */
    public void limitTo(double share) {
        maxPages = (long) (pool.maxBytes() * share) / pool.pageSize();
    }

    /**
     * Opens a snapshot, at a moment when no write is in progress. If one takes long, the others are let through between
     * tries, so that it is only the caller who waits for it.
     *
     * @param what names the snapshot in messages
     */
    public Viewpoint open(String what) {
        Closures.admitWrite(pool);
        try {
            if (slowOpener.isLocked() || !pool.writeGate().tryShut(FIRST_PATIENCE_NANOS)) {
                shutGatePatiently();
            }
            try {
                return register(what);
            } finally {
                pool.writeGate().reopen();
            }
        } catch (Error e) {
            throw pool.stop(e);
        }
    }

    /** Has writers save nothing more for a snapshot that will read no more. The caller closes it before it leaves the gate. */
    public synchronized void retire(Viewpoint viewpoint) {
        if (open.remove(viewpoint.number) != null) {
            openCount = openCount() - 1;
            newest = open.isEmpty() ? 0 : open.lastKey();
        }
    }

    /** Stores the versions that writers have queued. The caller is about to leave the write gate. It throws no exception. */
    public void afterWrite() {
        if (openCount > 0 && !unflushed.isEmpty()) {
            try {
                flush();
            } catch (Throwable e) {
                failAll(e);
            }
        }
    }

    public int openCount() {
        return openCount;
    }

    /** Returns the bytes of the pages that only snapshots need. */
    public long oldVersionBytes() {
        return pages.get() * pool.pageSize();
    }

    /** Returns how many more pages old versions may take. */
    public long pagesLeft() {
        return maxPages - pages.get();
    }

    /** Checks the pages that only snapshots need, and returns their number. No writer may be at work. */
    public long verify() {
        long held = keepers.all().stream()
                        .distinct()
                        .mapToLong(keeper -> keeper instanceof History history ? history.verify() : 0)
                        .sum()
                + discarded.stream().mapToLong(Generation::verify).sum();
        Damage.check(held == pages.get(), "pages of old versions that are miscounted", held - pages.get());
        Damage.check(held == 0 || openCount > 0, "pages of old versions that no snapshot needs", held);
        return held;
    }

    /** Lets go of pooled objects, which still point at the layers that they last used. */
    public static void forgetScratch() {
        LayerWriter.POOL.drain();
    }

    /** Returns whether an open snapshot has a number above {@code after}, and up to {@code last}. */
    boolean isAnyOpen(long after, long last) {
        Long next = open.higherKey(after);
        return next != null && next <= last;
    }

    /**
     * Frees what only this snapshot needed. What is listed under the next open snapshot or later is left to that one. The caller is
     * inside the write gate.
     */
    void release(Viewpoint viewpoint) {
        try {
            retire(viewpoint);
            long next = Objects.requireNonNullElse(open.higherKey(viewpoint.number), Long.MAX_VALUE);
            Collection<Keeper> concerned = keepers.between(viewpoint.number, next);
            concerned.forEach(Keeper::dropUnneeded);
            concerned.forEach(Keeper::fold);
        } catch (Throwable e) {
            failAll(e);
        }
    }

    /** The caller holds no history's lock. */
    void keepWithinShare() {
        while (pages.get() > maxPages && newest > 0) {
            failOldestUnless(
                    () -> pages.get() <= maxPages,
                    ("old versions passed their limit of %,d bytes, and it was the oldest. Close snapshots sooner,"
                                    + " or raise oldVersionShare or maxMemory.")
                            .formatted(maxPages * pool.pageSize()));
        }
    }

    /** The caller holds no history's lock. */
    void failOldestUnlessFlushed(History history) {
        failOldestUnless(
                history::flush,
                "the store is full, and had no room for its old versions. Close snapshots sooner, or raise maxMemory.");
    }

    /** For when a version could not be saved at all. An error may have left pages half changed, and stops the store. */
    void failAll(Throwable cause) {
        if (cause instanceof Error error) {
            throw pool.stop(error);
        }
        while (newest > 0) {
            failOldestUnless(() -> false, "an old version could not be saved: " + cause + ". Open a new one.");
        }
    }

    private void shutGatePatiently() {
        slowOpener.lock();
        try {
            for (long patience = FIRST_PATIENCE_NANOS; !pool.writeGate().tryShut(patience); patience += patience / 4) {
                LockSupport.parkNanos(patience);
            }
        } finally {
            slowOpener.unlock();
        }
    }

    private synchronized Viewpoint register(String what) {
        Viewpoint viewpoint = new Viewpoint(this, lastNumber + 1, what);
        open.put(viewpoint.number, viewpoint);
        lastNumber = viewpoint.number;
        newest = viewpoint.number;
        openCount = openCount() + 1;
        return viewpoint;
    }

    @SuppressWarnings("ModifyCollectionInEnhancedForLoop") // The set is concurrent.
    private void flush() {
        for (History history : unflushed) {
            if (unflushed.remove(history)) { // Or else another writer has taken it on.
                for (int round = 1; !history.flush(); round++) {
                    if (round > MAX_ROOM_ROUNDS || !pool.makeRoom(PAGES_PER_ROUND * round)) {
                        failOldestUnlessFlushed(history);
                    }
                }
            }
        }
        keepWithinShare();
    }

    /** Picks the snapshot before it judges, so that writers who are short of the same pages fail one between them. */
    private void failOldestUnless(BooleanSupplier relieved, String why) {
        Map.Entry<Long, Viewpoint> oldest = open.firstEntry();
        dropUnneeded(); // A close or another failure may be on its way to those pages.
        if (oldest == null || relieved.getAsBoolean()) {
            return;
        }
        String message = "The " + oldest.getValue().what + " has failed: " + why;
        boolean failed = markFailed(oldest.getValue(), message);
        dropUnneeded();
        if (failed) {
            failures.increment();
            Alerts.STORE.warn(message);
        }
    }

    private synchronized boolean markFailed(Viewpoint viewpoint, String message) {
        boolean isOpen = open.containsKey(viewpoint.number);
        if (isOpen) {
            // First, so that no reader trusts what it reads once writers have stopped saving.
            viewpoint.failure = message;
            retire(viewpoint);
        }
        return isOpen;
    }

    private void dropUnneeded() {
        keepers.all().forEach(Keeper::dropUnneeded);
    }
}
