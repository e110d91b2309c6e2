package dev.shardleaf.core.internal.sync;

import dev.shardleaf.core.internal.memory.Prefetcher;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * Counts the threads inside a {@link Gate}. They keep no state of their own, and one may depart for another. Thread-safe.
 *
 * <p>Arrivals and departures are counted apart, and both counts only grow. So if departures, summed first, equal arrivals, summed
 * second, there was a moment between the sums when no one was inside.
 *
 * <p>The counts start in one stripe. Where threads keep colliding, twice as many stripes take over, each on its own cache lines; the
 * old ones stay in the sums, so no count has to move. A {@code LongAdder} stripes itself too, but promises no ordering, and a gate needs
 * every access to be volatile.
 */
final class Headcount {
    private static final int MAX_STRIPES =
            Integer.highestOneBit(Runtime.getRuntime().availableProcessors()) * 4;

    // The counts of a stripe.
    private static final int ARRIVALS = 0;
    private static final int DEPARTURES = 1;

    private volatile Stripes newest = new Stripes(1, null);

    void arrive() {
        increment(ARRIVALS);
    }

    void depart() {
        increment(DEPARTURES);
    }

    /** Returns true only if no one was inside at some moment of the call. */
    boolean isZero() {
        long departures = sum(DEPARTURES);
        return departures == sum(ARRIVALS);
    }

    /** Doubles the stripes, unless there are more than this many by now. */
    synchronized void spread(int crowdedStripes) {
        try {
            if (newest.size == crowdedStripes) {
                newest = new Stripes(2 * crowdedStripes, newest);
            }
        } catch (OutOfMemoryError e) {
            // The caller has been counted, and must not think otherwise.
        }
    }

    private void increment(int count) {
        Stripes stripes = newest;
        if (stripes.incrementCollides((int) Thread.currentThread().getId(), count)
                && stripes.size < MAX_STRIPES
                && stripes.collidedLately()) {
            spread(stripes.size);
        }
    }

    private long sum(int count) {
        long sum = 0;
        for (Stripes stripes = newest; stripes != null; stripes = stripes.older) {
            for (int stripe = 0; stripe < stripes.size; stripe++) {
                sum += stripes.get(stripe, count);
            }
        }
        return sum;
    }

    private static final class Stripes {
        private static final VarHandle COUNT = MethodHandles.arrayElementVarHandle(long[].class);

        /** Two cache lines, since a processor fetches them in pairs. */
        private static final int SPACING = 2 * Prefetcher.LINE_BYTES / Long.BYTES;

        /** Rarer collisions are not worth memory: a store may have a gate for each of thousands of partitions. */
        private static final long LATELY_NANOS = 1_000_000;

        final int size;
        final @Nullable Stripes older;
        private final long[] counts;
        private volatile long lastCollisionNanos;

        /** Several stripes also keep their distance from the array's length, which every access reads. */
        Stripes(int size, @Nullable Stripes older) {
            this.size = size;
            this.older = older;
            this.counts = new long[size == 1 ? DEPARTURES + 1 : (size + 1) * SPACING];
        }

        long get(int stripe, int count) {
            return (long) COUNT.getVolatile(counts, indexOf(stripe, count));
        }

        /** Increments a count, and returns whether another thread did so at the same moment. Any number names a stripe. */
        boolean incrementCollides(int stripe, int count) {
            long[] array = counts;
            int index = indexOf(stripe, count);
            long seen = array[index];
            return (long) COUNT.getAndAdd(array, index, 1L) != seen;
        }

        /** Notes a collision, and returns whether the last was just now. */
        boolean collidedLately() {
            long previous = lastCollisionNanos;
            lastCollisionNanos = System.nanoTime();
            return previous != 0 && lastCollisionNanos - previous < LATELY_NANOS;
        }

        private int indexOf(int stripe, int count) {
            return size == 1 ? count : ((stripe & (size - 1)) + 1) * SPACING + count;
        }
    }
}
