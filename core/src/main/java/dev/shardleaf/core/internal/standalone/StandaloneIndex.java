package dev.shardleaf.core.internal.standalone;

import dev.shardleaf.core.LinkUpdater;
import dev.shardleaf.core.RowBatch;
import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.sync.Closures;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.LongUnaryOperator;

/** What the public indexes share: their calls, with every argument checked, inside the gates of a {@link Standalone}. */
public final class StandaloneIndex {
    /** The previous link of a row that a failed batch did not apply. */
    public static final long NOT_APPLIED = -1;

    final Standalone standalone;
    final Index index;
    final LinkKeeping keeping;

    public StandaloneIndex(Standalone standalone, Index index, LinkKeeping keeping) {
        this.standalone = standalone;
        this.index = index;
        this.keeping = keeping;
    }

    public int maxKeyBytes() {
        return Index.maxKeyBytes(pageBytes());
    }

    public long size() {
        try (var pass = standalone.read()) {
            return index.size();
        }
    }

    public long find(byte[] key) {
        try (var calls = IndexCalls.forKey(key, pageBytes());
                var pass = standalone.read()) {
            return calls.find(this, 0);
        }
    }

    public void findAll(RowBatch keys, long[] links) {
        try (var calls = IndexCalls.forKeys(keys, pageBytes());
                var pass = standalone.read()) {
            calls.findAll(this, links);
        }
    }

    public long put(byte[] key, long link) {
        try (var calls = IndexCalls.forKey(key, pageBytes());
                var pass = standalone.write()) {
            return calls.update(this, (row, current) -> link);
        }
    }

    public void putAll(RowBatch keys, long[] links, long[] previous) {
        if (links == previous) {
            throw new IllegalArgumentException("links and previous are the same array. Pass two.");
        }
        markNotApplied(keys, previous);
        IndexCalls.checkLength(keys.size(), links, "links");
        for (int row = 0; row < keys.size(); row++) {
            IndexCalls.checkLink(links[row]);
        }
        updateAll(keys, (row, current) -> links[row], previous);
    }

    public void removeAll(RowBatch keys, long[] previous) {
        markNotApplied(keys, previous);
        updateAll(keys, (row, current) -> Link.NONE, previous);
    }

    public long invoke(byte[] key, LongUnaryOperator closure) {
        Objects.requireNonNull(closure, "closure");
        try (var calls = IndexCalls.forKey(key, pageBytes());
                var pass = standalone.write();
                var inside = Closures.enter()) {
            return calls.update(this, (row, current) -> closure.applyAsLong(current));
        }
    }

    public void invokeAll(RowBatch keys, LinkUpdater closure, long[] previous) {
        markNotApplied(keys, previous);
        Objects.requireNonNull(closure, "closure");
        try (var calls = IndexCalls.forKeys(keys, pageBytes());
                var pass = standalone.write();
                var inside = Closures.enter()) {
            calls.updateAll(this, closure, previous);
        }
    }

    private int pageBytes() {
        return standalone.owner().pool().pageSize();
    }

    private void updateAll(RowBatch keys, LinkUpdater updater, long[] previous) {
        try (var calls = IndexCalls.forKeys(keys, pageBytes());
                var pass = standalone.write()) {
            calls.updateAll(this, updater, previous);
        }
    }

    /** Runs first, so that the array tells the truth however early the batch fails. */
    private static void markNotApplied(RowBatch keys, long[] previous) {
        IndexCalls.checkLength(keys.size(), previous, "previous");
        Arrays.fill(previous, 0, keys.size(), NOT_APPLIED);
    }
}
