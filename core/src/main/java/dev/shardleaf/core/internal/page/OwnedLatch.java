package dev.shardleaf.core.internal.page;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;
import static dev.shardleaf.core.internal.page.PageHeader.VERSION;

import dev.shardleaf.core.internal.sync.Backoff;
import java.lang.invoke.VarHandle;

/**
 * Waits for a {@link Latch} only for as long as the page has the expected owner and kind. It is for a reader who holds an index
 * page's latch and follows a link that may point anywhere: to that very page, or to one whose holder is waiting for it.
 */
public final class OwnedLatch {
    /** Stands in for a version if the page is latched, and is not of the expected owner and kind. */
    public static final long FOREIGN = -1;

    private OwnedLatch() {}

    /** Like {@link Latch#awaitVersion}, or returns {@link #FOREIGN}. */
    public static long awaitVersion(long page, PageOwner owner, int kind) {
        long version = MEMORY.getLongAcquire(page, VERSION);
        return (version & 1) == 0 ? version : awaitUnlock(page, owner, kind);
    }

    /** Like {@link Latch#lock}, or returns {@link #FOREIGN} with nothing locked. */
    public static long lock(long page, PageOwner owner, int kind) {
        for (long version; (version = awaitVersion(page, owner, kind)) != FOREIGN; ) {
            if (MEMORY.compareAndSetLong(page, VERSION, version, version + 1)) {
                VarHandle.storeStoreFence();
                return version + 1;
            }
        }
        return FOREIGN;
    }

    private static long awaitUnlock(long page, PageOwner owner, int kind) {
        for (int round = 0; owner.holds(page, kind); round = Backoff.pause(round)) {
            long version = MEMORY.getLongAcquire(page, VERSION);
            if ((version & 1) == 0) {
                return version;
            }
        }
        return FOREIGN;
    }
}
