package dev.shardleaf.internal.partition;

import dev.shardleaf.core.internal.sync.Backoff;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a partition's readers from trusting keys that may yet be taken back. Only an insert can find an index without room,
 * so a commit puts in its new keys first, on probation, and removes them again if it fails. A reader takes a {@link #mark},
 * reads, and has the mark confirmed.
 */
public final class Probation {
    /** Odd during a probation. Only the thread that holds the partition writes these. */
    private volatile int turns;

    private volatile int failures;
    private @Nullable Thread holder;

    Probation() {}

    public int mark() {
        return failures;
    }

    /** Waits for the end of any probation, and returns whether no key has been taken back since the mark. */
    public boolean confirms(int mark) {
        await();
        return failures == mark;
    }

    void await() {
        int seen = turns;
        if ((seen & 1) != 0 && holder != Thread.currentThread()) {
            for (int round = 0; turns == seen; ) {
                round = Backoff.pause(round);
            }
        }
    }

    public boolean isOn() {
        return (turns & 1) != 0;
    }

    public void begin() {
        holder = Thread.currentThread();
        turns = turns | 1;
    }

    /** Call it once the keys are there to stay, or gone again. */
    @SuppressWarnings("NonAtomicVolatileUpdate")
    void end(boolean passed) {
        if (isOn()) {
            failures += passed ? 0 : 1;
            holder = null;
            turns++;
        }
    }
}
