package dev.shardleaf.internal.partition;

import dev.shardleaf.core.internal.sync.Closures;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The feeds of one table's listeners. Thread-safe. A partition is created under its monitor, so that no feed misses one. */
public final class Listeners {
    private final RawTable table;
    private final List<ChangeFeed> feeds = new CopyOnWriteArrayList<>();

    Listeners(RawTable table) {
        this.table = table;
    }

    /** Gives the feed every partition that is created from now on, and returns the others. */
    synchronized List<LocalPartition> add(ChangeFeed feed) {
        feeds.add(feed);
        return table.usedPartitions();
    }

    void remove(ChangeFeed feed) {
        feeds.remove(feed);
    }

    /** Hooks the feeds into a partition that no one else knows yet. */
    void attachTo(LocalPartition partition) {
        for (ChangeFeed feed : feeds) {
            feed.attachTo(partition);
        }
    }

    public boolean isBehind() {
        return !feeds.isEmpty() && feeds.stream().anyMatch(feed -> feed.queue().isBehind());
    }

    /** Holds a writer back while a listener is behind. The caller must be outside the write gate. */
    void pace() {
        if (feeds.isEmpty()) {
            return;
        }
        for (ChangeFeed feed : feeds) {
            if (feed.queue().isBehind() && !ChangeFeed.isListenerThread()) {
                Closures.refuseIfInside();
                feed.queue().pace();
            }
        }
    }

    /** Waits until each listener has heard of the changes so far, or is given up. */
    public void flush() {
        feeds.forEach(feed -> feed.queue().flush());
    }

    /** Has each listener end once it has heard of the changes so far, and waits for none. */
    void end() {
        feeds.forEach(feed -> feed.end(false));
    }

    public void close() {
        feeds.forEach(ChangeFeed::close);
    }
}
