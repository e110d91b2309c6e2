package dev.shardleaf.internal.partition;

import dev.shardleaf.core.internal.sync.Closures;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The feeds of one table's listeners. Thread-safe. Partitions are created under this monitor, so that no feed misses one. */
public final class Listeners {
    private static final long BRIEF_NANOS = 100_000_000;

    private final RawTable table;
    private final List<ChangeFeed<?, ?>> feeds = new CopyOnWriteArrayList<>();

    Listeners(RawTable table) {
        this.table = table;
    }

    /** Gives the feed every partition that is created from now on, and returns the others. */
    synchronized List<LocalPartition> add(ChangeFeed<?, ?> feed) {
        feeds.add(feed);
        return table.usedPartitions();
    }

    void remove(ChangeFeed<?, ?> feed) {
        feeds.remove(feed);
    }

    /** Hooks the feeds into a partition that no one else knows yet. */
    void attachTo(LocalPartition partition) {
        for (ChangeFeed<?, ?> feed : feeds) {
            feed.attachTo(partition);
        }
    }

    public boolean isBehind() {
        return !feeds.isEmpty() && feeds.stream().anyMatch(feed -> feed.queue.isBehind());
    }

    /** Holds a writer back while a listener is behind. The caller must be outside the write gate, and hold no lock. */
    public void pace() {
        if (!feeds.isEmpty()) {
            paceAtMost(Long.MAX_VALUE);
        }
    }

    /** Like {@link #pace}, but waits only briefly. Returns whether the listeners keep up. */
    public boolean paceBriefly() {
        paceAtMost(BRIEF_NANOS);
        return !isBehind();
    }

    /** Waits until each listener has heard of the changes so far, or is given up. */
    public void flush() {
        feeds.forEach(feed -> feed.queue.flush());
    }

    /** Has each listener end once it has heard of the changes so far, and waits for none. */
    void end() {
        feeds.forEach(feed -> feed.end(false));
    }

    public void close() {
        feeds.forEach(ChangeFeed::close);
    }

    private void paceAtMost(long nanosEach) {
        for (ChangeFeed<?, ?> feed : feeds) {
            if (feed.queue.isBehind()
                    && !Closures.isInside()
                    && !Miss.isCallerLoading()) { // The listener may be waiting for either.

                feed.queue.pace(nanosEach);
            }
        }
    }
}
