package dev.shardleaf.rebalance.internal.supply;

import dev.shardleaf.core.internal.row.KeyedHash;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.Secrets;
import dev.shardleaf.internal.lineage.Stand;
import dev.shardleaf.internal.transfer.RunningSummary;
import dev.shardleaf.internal.transfer.Sketch;
import dev.shardleaf.rebalance.internal.wire.SectionKind;
import dev.shardleaf.rebalance.internal.wire.Sections;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.agrona.collections.LongArrayList;
import org.jspecify.annotations.Nullable;

/**
 * One try at finding the rows in which a demander's copy of a partition differs. Both sides make a {@link Sketch} of each table at the same
 * time, and the demander sends its own. The two histories say how large they must be.
 */
final class Comparison {
    /** Where more than one row in so many has changed, a copy is quicker. */
    private static final int ROWS_PER_CHANGE = 8;

    /** So few cells are worth a try in a partition of any size. */
    private static final int CHEAP_CELLS = 64;

    /** Copies whose histories tell nothing are tried for a difference in one row in so many. */
    private static final int ROWS_PER_GUESS = 128;

    private static final int GROWTH = 4;

    private final Feed[] feeds;
    private final long[] cells;
    private final long cellCount;
    private final long maxPatchBytes;
    private final boolean isLastTry;
    private final List<RunningSummary<Sketch>> own = new ArrayList<>();
    private final List<LongArrayList> received = new ArrayList<>();
    private boolean isReceived;

    private Comparison(Feed[] feeds, long[] cells, long maxPatchBytes, boolean isLastTry) {
        this.feeds = feeds;
        this.cells = cells;
        this.cellCount = Arrays.stream(cells).sum();
        this.maxPatchBytes = maxPatchBytes;
        this.isLastTry = isLastTry;
    }

    /** Returns a first try, or null if a copy is likely to cost less. */
    static @Nullable Comparison plan(Feed[] feeds, long maxPatchBytes) {
        long[] cells = new long[feeds.length];
        double patchBytes = 0;
        boolean isGuess = false;
        for (int table = 0; table < feeds.length; table++) {
            Feed feed = feeds[table];
            if (!feed.canPatch()) {
                return null;
            }
            long rows = feed.outlet.size();
            long changes = feed.outlet.stand().changesApart(feed.held());
            boolean isKnown = changes != Stand.UNKNOWN;
            long differences = isKnown ? Math.min(2 * changes, 2 * rows + feed.rowsApart()) : 2 + rows / ROWS_PER_GUESS;
            cells[table] = Sketch.cellsFor(Math.min(Sketch.MAX_CELLS, Math.max(differences, feed.rowsApart())));
            patchBytes += isKnown ? (double) Math.min(changes, rows) * feed.outlet.rowBytes() / Math.max(1, rows) : 0;
            isGuess |= !isKnown;
        }
        return patchBytes <= maxPatchBytes ? ifCheap(feeds, cells, maxPatchBytes, isGuess) : null;
    }

    /** Returns a larger try, or null. The first may have had bad luck, or been outrun by writers. */
    @Nullable
    Comparison next() {
        Comparison next = null;
        for (int growth = GROWTH; next == null && !isLastTry && growth > 1; growth--) {
            next = ifCheap(feeds, cellsTimes(growth), maxPatchBytes, true);
        }
        return next;
    }

    private long[] cellsTimes(int factor) {
        return Arrays.stream(cells)
                .map(count -> factor * Math.max(count, Sketch.cellsFor(1)))
                .toArray();
    }

    private static @Nullable Comparison ifCheap(Feed[] feeds, long[] cells, long maxPatchBytes, boolean isLastTry) {
        long rows = Arrays.stream(feeds).mapToLong(feed -> feed.outlet.size()).sum();
        long worthwhile = Math.max((long) CHEAP_CELLS * feeds.length, Sketch.cellsFor(2 * rows / ROWS_PER_CHANGE));
        return Arrays.stream(cells).sum() <= Math.min(worthwhile, Sketch.MAX_CELLS)
                ? new Comparison(feeds, cells, maxPatchBytes, isLastTry)
                : null;
    }

    long cells() {
        return cellCount;
    }

    boolean isStarted() {
        return !own.isEmpty();
    }

    void start(int partition, Outbox outbox) {
        KeyedHash hash = Secrets.freshKey();
        for (int table = 0; table < feeds.length; table++) {
            own.add(feeds[table].outlet.summarise(new Sketch(hash, (int) cells[table])));
            received.add(new LongArrayList());
            outbox.addSection(SectionKind.COMPARE, table, partition, cells[table], hash.key0(), hash.key1());
        }
    }

    /** Sketches one more slice, and returns whether this side's sketches are whole. */
    boolean advance() {
        return RunningSummary.advance(own);
    }

    /** Takes a SKETCH or a SKETCHED. */
    void receive(Sections section) {
        if (!isStarted() || isReceived || received.get(section.table()).size() > Sketch.MAX_WORDS) {
            throw section.unexpected();
        }
        isReceived = section.kind() == SectionKind.SKETCHED;
        for (long word : section.valuesFrom(0)) {
            received.get(section.table()).addLong(word);
        }
    }

    boolean isReceived() {
        return isReceived;
    }

    /** Returns each table's rows that differ, or null if they are too many or too long. Writers must be kept out. */
    @Nullable
    List<RowBuffer> patches() {
        List<RowBuffer> patches = new ArrayList<>();
        long bytesLeft = maxPatchBytes;
        for (int table = 0; table < feeds.length; table++) {
            Set<ByteBuffer> keys =
                    own.get(table).get().keysThatDifferFrom(received.get(table).toLongArray());
            RowBuffer rows = new RowBuffer();
            if (keys == null || !own.get(table).isTrue() || !feeds[table].outlet.readRows(keys, rows, bytesLeft)) {
                return null;
            }
            bytesLeft -= rows.bytes();
            patches.add(rows);
        }
        return patches;
    }

    void stop() {
        own.forEach(RunningSummary::stop);
    }
}
