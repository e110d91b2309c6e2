package dev.shardleaf.core.internal.page;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;
import static dev.shardleaf.core.internal.page.PageHeader.VERSION;

import dev.shardleaf.core.internal.sync.Backoff;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * A page's sequence lock. The version is odd while the page is locked, and grows with every change, reuse included.
 *
 * <p>A reader takes {@link #awaitVersion}, reads, and then must {@link #validate}: until then, all it read is garbage.
 * The latch is held only to move bytes, never across user code, so waiters poll. Long holds use a {@link Reservation}.
 */
public final class Latch {
    /** How often a reader tries without the latch before it takes it, so that a busy writer cannot starve it. */
    public static final int OPTIMISTIC_ATTEMPTS = 4;

    /** Stands in for the version of a page that is not what the caller expects. */
    public static final long FOREIGN = -1;

    /** A pause that parks takes about this many times as long as one that only yields, as an interrupted thread's does. */
    private static final int PARK_WEIGHT = 10_000;

    /** A latch is held for microseconds. Its wait ends after 20,000 parks, which unlike seconds do not pass while the JVM is stopped. */
    private static final long MAX_PAUSES = 20_000L * PARK_WEIGHT;

    private Latch() {}

    /** Returns the page's version, once it is not locked. */
    public static long awaitVersion(long page) {
        long version = MEMORY.getLongAcquire(page, VERSION);
        return (version & 1) == 0 ? version : awaitUnlock(page, null, 0);
    }

    /**
     * Like {@link #awaitVersion}, but returns {@link #FOREIGN} if the page is locked and not of this owner and kind. It is for a reader who
     * holds an index page's latch and follows a link that may point anywhere: to that very page, or to one whose holder is waiting for it.
     */
    public static long awaitVersion(long page, PageOwner owner, int kind) {
        long version = MEMORY.getLongAcquire(page, VERSION);
        return (version & 1) == 0 ? version : awaitUnlock(page, owner, kind);
    }

    private static long awaitUnlock(long page, @Nullable PageOwner owner, int kind) {
        long held = 0;
        long pauses = 0;
        for (int round = 0; owner == null || owner.holds(page, kind); round = Backoff.pause(round)) {
            long version = MEMORY.getLongAcquire(page, VERSION);
            if ((version & 1) == 0) {
                return version;
            }
            pauses = version != held ? 0 : Thread.currentThread().isInterrupted() ? pauses + 1 : pauses + PARK_WEIGHT;
            held = version;
            if (pauses > MAX_PAUSES) {
                throw new InternalError("A page was left latched by a thread that an error cut short.");
            }
        }
        return FOREIGN;
    }

    /** Returns whether everything read since {@code version} was taken is consistent. */
    public static boolean validate(long page, long version) {
        VarHandle.acquireFence();
        return MEMORY.getLongAcquire(page, VERSION) == version;
    }

    /** Locks the page, and returns a version that validates until it is unlocked. */
    public static long lock(long page) {
        long version;
        do {
            version = awaitVersion(page);
        } while (!tryLock(page, version));
        return version + 1;
    }

    /** Like {@link #lock}, or returns {@link #FOREIGN} with nothing locked. */
    public static long lock(long page, PageOwner owner, int kind) {
        for (long version; (version = awaitVersion(page, owner, kind)) != FOREIGN; ) {
            if (tryLock(page, version)) {
                return version + 1;
            }
        }
        return FOREIGN;
    }

    /** Locks the page only if it still has this version, which is not a locked one. */
    public static boolean tryLock(long page, long version) {
        boolean locked = MEMORY.compareAndSetLong(page, VERSION, version, version + 1);
        VarHandle.storeStoreFence(); // No write to the page may be seen before the odd version.
        return locked;
    }

    /** Returns what {@link #lock} returned, to the thread that holds the latch. */
    public static long heldVersion(long page) {
        return MEMORY.getLong(page, VERSION);
    }

    public static void unlock(long page) {
        MEMORY.putLongRelease(page, VERSION, MEMORY.getLong(page, VERSION) + 1);
    }

    /**
     * Unlocks a page that was only read, so that other readers need not retry. A version that has failed a validation may
     * therefore pass the next, and a reader must not go on after a failure.
     */
    public static void unlockUnchanged(long page) {
        MEMORY.putLongRelease(page, VERSION, MEMORY.getLong(page, VERSION) - 1);
    }
}
