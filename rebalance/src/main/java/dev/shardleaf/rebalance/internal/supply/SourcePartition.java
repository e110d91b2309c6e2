package dev.shardleaf.rebalance.internal.supply;

import dev.shardleaf.PartitionStateException;
import dev.shardleaf.core.internal.row.KeyedHash;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.internal.transfer.CopyCursor;
import dev.shardleaf.internal.transfer.Digest;
import dev.shardleaf.internal.transfer.OutletGroup;
import dev.shardleaf.internal.transfer.RunningSummary;
import dev.shardleaf.internal.transfer.TransferTable;
import dev.shardleaf.rebalance.internal.wire.Sections;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One partition number of every table in a session. The tables' copies end together and are sealed together. */
final class SourcePartition {
    enum Phase {
        OFFERED,
        COMPARING,
        COPYING,
        FOLLOWED,
        SEALING,
        SEALED,
        /** Copied for a demander that does not follow, refused, or released. */
        ENDED
    }

    private final int partition;
    private final Feed[] feeds;
    private final OutletGroup outlets;
    private final Outbox outbox;
    private final boolean follow;
    private final List<RunningSummary<Digest>> digests = new ArrayList<>();
    private @Nullable Comparison comparison;
    private Phase phase = Phase.OFFERED;
    private boolean hasFailed;

    SourcePartition(
            List<TransferTable> tables, int partition, boolean follow, Outbox outbox, CopyCursor.Scratch scratch) {
        this.partition = partition;
        this.outbox = outbox;
        this.follow = follow;
        feeds = new Feed[tables.size()];
        outlets = new OutletGroup(tables, partition, outbox, scratch);
        for (int table = 0; table < feeds.length; table++) {
            feeds[table] = new Feed(table, partition, outlets.outlet(table));
        }
    }

    Feed feed(int table) {
        return feeds[table];
    }

    Phase phase() {
        return phase;
    }

    boolean isCopying() {
        return phase == Phase.COPYING;
    }

    /** Whether the demander has been sent a FAILED. What it asked before it knew that is ignored. */
    boolean hasFailed() {
        if (!hasFailed && phase != Phase.ENDED && phase != Phase.SEALED && outlets.hasLostAny()) {
            hasFailed = true;
            end();
        }
        return hasFailed;
    }

    /** Refuses a request that comes in another phase. */
    void require(Phase wanted, Sections request) {
        if (phase != wanted) {
            throw request.unexpected();
        }
    }

    /** Decides between a patch and a copy, or refuses. */
    void demand(long maxPatchBytes) {
        for (Feed feed : feeds) {
            feed.outlet.meet(feed.held());
        }
        if (supplies()) {
            tryNext(Comparison.plan(feeds, maxPatchBytes));
        }
    }

    private void tryNext(@Nullable Comparison next) {
        comparison = next;
        phase = next == null ? Phase.COPYING : Phase.COMPARING;
    }

    /** Returns whether the demander's rows may give way to those that are here now. If not, the partition has failed. */
    private boolean supplies() {
        try {
            for (Feed feed : feeds) {
                feed.checkSupplies();
            }
            return !hasFailed();
        } catch (PartitionStateException refusal) {
            fail(refusal);
            return false;
        }
    }

    Comparison comparison() {
        return Objects.requireNonNull(comparison);
    }

    long cells() {
        return comparison().cells();
    }

    void startComparison() {
        comparison().start(partition, outbox);
    }

    boolean isBeingCompared() {
        return phase == Phase.COMPARING && comparison().isStarted();
    }

    /** Sketches a slice or ends the comparison, and returns false if it has to wait for the demander's sketches. */
    boolean stepComparison() {
        Comparison current = comparison();
        if (!current.advance()) {
            return true;
        }
        if (current.isReceived()) {
            outlets.exclusively(() -> {
                current.stop();
                if (supplies()) {
                    patch(current);
                }
            });
        }
        return current.isReceived();
    }

    private void patch(Comparison whole) {
        List<RowBuffer> patches = whole.patches();
        if (patches == null) {
            tryNext(whole.next());
            return;
        }
        comparison = null;
        for (int table = 0; table < feeds.length; table++) {
            feeds[table].beginPatch(outbox, patches.get(table));
        }
        for (Feed feed : feeds) {
            feed.endPatch(outbox);
        }
        for (Feed feed : feeds) {
            feed.end(outbox);
        }
        goOnAfterEnd();
    }

    /** Returns the most that a copy adds to a frame beside its rows: LINEAGE, BEGIN, ROWS and END for each table. */
    int sectionBytes() {
        return feeds.length * (Sections.MAX_LINEAGE_BYTES + 3 * Sections.MAX_BYTES);
    }

    /** Returns about how long all the tables' rows are. */
    long rowBytes() {
        return outlets.rowBytes();
    }

    /** Runs the action while no writer is in this partition of any table. */
    void exclusively(Runnable action) {
        outlets.exclusively(action);
    }

    /** Copies rows while the frame has more than {@code spareRoom}. Call it {@link #exclusively}. */
    void copyInto(Draft draft, int spareRoom) {
        if (!supplies()) {
            return;
        }
        boolean done = true;
        for (int table = 0; done && table < feeds.length; table++) {
            done = feeds[table].copyInto(draft, draft.room() - spareRoom - sectionBytes());
        }
        if (done) {
            for (Feed feed : feeds) {
                feed.end(draft);
            }
            goOnAfterEnd();
        } else {
            watch();
        }
    }

    private void goOnAfterEnd() {
        if (follow) {
            watch();
            phase = Phase.FOLLOWED;
        } else {
            end();
        }
    }

    private void watch() {
        for (Feed feed : feeds) {
            feed.watch();
        }
    }

    void prepareSeal(KeyedHash hash) {
        phase = Phase.SEALING;
        for (Feed feed : feeds) {
            digests.add(feed.outlet.summarise(new Digest(hash)));
        }
    }

    /** Sums one more slice or, once the digests are whole, seals every table's partition or none. */
    void stepSeal(long transferId) {
        if (!hasFailed() && RunningSummary.advance(digests)) {
            try {
                outlets.seal(transferId, digests);
                phase = Phase.SEALED;
                stopDigests();
            } catch (PartitionStateException refusal) {
                fail(refusal);
            }
        }
    }

    boolean wasUnsealedByHost(long transferId) {
        return phase == Phase.SEALED && !outlets.staysSealed(transferId);
    }

    void unseal(long transferId) {
        phase = Phase.FOLLOWED;
        try {
            outlets.unseal(transferId);
        } catch (PartitionStateException refusal) {
            fail(refusal);
        }
    }

    private void fail(PartitionStateException refusal) {
        hasFailed = true;
        end();
        outbox.failed(partition, String.valueOf(refusal.getMessage()));
    }

    /** Stops supplying. A sealed partition stays sealed: the demander may own it by now. */
    void end() {
        phase = Phase.ENDED;
        outlets.close();
        stopDigests();
        if (comparison != null) {
            comparison.stop();
            comparison = null;
        }
    }

    private void stopDigests() {
        digests.forEach(RunningSummary::stop);
        digests.clear();
    }
}
