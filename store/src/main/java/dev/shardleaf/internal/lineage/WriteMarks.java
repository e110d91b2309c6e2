package dev.shardleaf.internal.lineage;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Tells a thread whether its writes to one partition number, in any of several tables, have been rolled back. That happens when the store
 * stops owning the partition, and owns it again with a history that lacks them.
 *
 * <p>Each thread marks the position of its last write, and how many rollbacks came before it. Between two rollbacks positions only rise,
 * so if that write is kept, so are the thread's earlier ones. The mark of a lost write stays until the thread has asked and then written.
 * It may have lost more keys than it has asked for by then. Those are <i>owed</i>: each fails one call that no later write accounts for.
 *
 * <p>Thread-safe. A table's partition has no writer while it is {@link #left} or {@link #owned}.
 */
public final class WriteMarks {
    private record Rollback(int table, long lastKept) {}

    // A mark is an array, so that a thread which outlives the store keeps none of our classes.
    private static final int HAS_ASKED = 0;
    private static final int ROLLBACKS_BEFORE = 1;
    private static final int UNASKED_KEYS = 2;
    private static final int OWED_KEYS = 3;
    private static final int POSITIONS = 4;

    @SuppressWarnings("ThreadLocalUsage") // Each partition number has marks of its own.
    private final ThreadLocal<long[]> marks = new ThreadLocal<>();

    /** Where each table stood when it stopped being owned, until it is owned again. */
    private final @Nullable Stand[] leftAt;

    private volatile Rollback[] rollbacks = {};
    private volatile boolean isLastWriteLost;

    public WriteMarks(int tables) {
        leftAt = new Stand[tables];
    }

    /** Notes this thread's write of so many keys, which led to the position or an earlier one. */
    public void wrote(int table, long position, long keys) {
        if (isLastWriteLost) {
            isLastWriteLost = false;
        }
        long[] mark = marks.get();
        if (mark == null) {
            mark = new long[POSITIONS + leftAt.length];
            marks.set(mark);
        }
        if (mark[ROLLBACKS_BEFORE] != rollbacks.length) {
            if (isLost(mark)) {
                if (mark[HAS_ASKED] == 0) {
                    mark[UNASKED_KEYS] += keys;
                    return;
                }
                mark[OWED_KEYS] += mark[UNASKED_KEYS];
                mark[UNASKED_KEYS] = 0;
            }
            Arrays.fill(mark, POSITIONS, mark.length, 0);
            mark[ROLLBACKS_BEFORE] = rollbacks.length;
        }
        mark[UNASKED_KEYS] += keys;

        mark[HAS_ASKED] = 0;
        mark[POSITIONS + table] = position;
    }

    /**
     * Returns whether this thread's writes have been kept so far, and the last write of any thread. The latter is all that is known of
     * a write that the caller has left to another thread.
     */
    public boolean ask() {
        long[] mark = marks.get();
        if (mark == null) {
            return !isLastWriteLost;
        }
        mark[HAS_ASKED] = 1;
        if (mark[UNASKED_KEYS] > 0) {
            mark[UNASKED_KEYS]--;
        } else if (mark[OWED_KEYS] > 0) {
            mark[OWED_KEYS]--;
            return false;
        }
        return !isLastWriteLost && !isLost(mark);
    }

    public synchronized void left(int table, Stand stand) {
        leftAt[table] = stand;
    }

    /** Call it before the partition shows as owned. */
    public synchronized void owned(int table, Stand stand) {
        Stand left = leftAt[table];
        leftAt[table] = null;
        long lastKept = left == null ? 0 : Math.max(0, left.lastInCommonWith(stand));
        if (left != null && left.changesSince(lastKept) > 0) {
            Rollback[] more = Arrays.copyOf(rollbacks, rollbacks.length + 1);
            more[rollbacks.length] = new Rollback(table, lastKept);
            rollbacks = more;
            isLastWriteLost = true;
        }
    }

    private boolean isLost(long[] mark) {
        Rollback[] all = rollbacks;
        for (int i = (int) mark[ROLLBACKS_BEFORE]; i < all.length; i++) {
            if (mark[POSITIONS + all[i].table()] > all[i].lastKept()) {
                return true;
            }
        }
        return false;
    }
}
