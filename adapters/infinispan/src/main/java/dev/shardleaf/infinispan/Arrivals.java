package dev.shardleaf.infinispan;

import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.infinispan.Cache;
import org.infinispan.distribution.LocalizedCacheTopology;
import org.infinispan.persistence.spi.InitializationContext;

/**
 * Keeps a state transfer from undoing newer writes. Thread-safe.
 *
 * <p>A node takes writes for a segment while that segment's older entries are still on their way. Infinispan keeps such an
 * entry out of its own memory if the key has been written since, but only after it has passed it to the store. The store
 * would then hold the old value, and show it once the new one is evicted. So, for each segment that is arriving, this
 * class remembers the keys that were written, as Infinispan does, and leaves out what the transfer has for them.
 *
 * <p>Infinispan's own file store keeps such old values, in 15.2.6 and 16.0.15.
 */
final class Arrivals {
    private final Consumer<List<Write>> writer;
    private final int segments;
    private final IntPredicate isArriving;

    /** By segment. This object's lock guards them, and is held for every write to an arriving segment. */
    private final Map<Integer, Arrival> arrivals = new HashMap<>();

    private static final class Arrival {
        final Set<RowKey> writtenKeys = new HashSet<>();

        /** A clear is newer than all that the transfer has. */
        boolean cleared;
    }

    Arrivals(Consumer<List<Write>> writer, int segments, IntPredicate isArriving) {
        this.writer = writer;
        this.segments = segments;
        this.isArriving = isArriving;
    }

    /** Returns a test for the segments whose writes this node takes, but whose reads it cannot yet answer. */
    static IntPredicate in(InitializationContext context) {
        Cache<?, ?> cache = context.getCache();
        if (!cache.getCacheConfiguration().clustering().cacheMode().needsStateTransfer()) {
            return segment -> false;
        }
        return segment -> {
            LocalizedCacheTopology topology =
                    cache.getAdvancedCache().getDistributionManager().getCacheTopology();
            return topology.getPendingCH() != null
                    && topology.isSegmentWriteOwner(segment)
                    && !topology.isSegmentReadOwner(segment);
        };
    }

    /** Lets go of the keys of segments that have arrived, or no longer will. */
    synchronized void forgetArrived() {
        arrivals.keySet().removeIf(segment -> !isArriving.test(segment));
    }

    /**
     * Returns a task that empties the table, and outdates the transfers that are under way now. It must not touch one that
     * begins before it runs: a joining node purges its store just before it asks for its state.
     */
    Runnable clearing(Runnable emptyTable) {
        int[] outdated = IntStream.range(0, segments).filter(isArriving).toArray();
        return () -> {
            synchronized (this) {
                emptyTable.run();
                Arrays.stream(outdated).forEach(segment -> arrival(segment).cleared = true);
            }
        };
    }

    void write(List<Write> writes) {
        for (Write write : writes) {
            if (isArriving.test(write.segment())) {
                writeNewestFirst(writes);
                return;
            }
        }
        writer.accept(writes);
    }

    /** Only a write that succeeded may keep the transfer's entry out, so the transfer's part waits for their outcomes. */
    private synchronized void writeNewestFirst(List<Write> writes) {
        List<Write> newer = writes.stream().filter(write -> !write.transferred).toList();
        writer.accept(newer);
        // These have gone ahead of the transfer's even where their segment is not arriving.
        Set<RowKey> goneAhead = new HashSet<>();
        for (Write write : newer) {
            if (write.failure == null) {
                (isArriving.test(write.segment()) ? arrival(write.segment()).writtenKeys : goneAhead).add(keyOf(write));
            }
        }
        writer.accept(writes.stream()
                .filter(write -> write.transferred && !isOutdated(write) && !goneAhead.contains(keyOf(write)))
                .toList());
    }

    private boolean isOutdated(Write write) {
        Arrival arrival = arrivals.get(write.segment());
        return arrival != null && (arrival.cleared || arrival.writtenKeys.contains(keyOf(write)));
    }

    private static RowKey keyOf(Write write) {
        return new RowKey(write.key.row());
    }

    private Arrival arrival(int segment) {
        return arrivals.computeIfAbsent(segment, unused -> new Arrival());
    }
}
