package dev.shardleaf.rebalance.internal.supply;

import dev.shardleaf.internal.transfer.CopyCursor;
import dev.shardleaf.internal.transfer.OutletGroup;
import dev.shardleaf.internal.transfer.TransferTable;
import dev.shardleaf.rebalance.internal.wire.Sections;
import java.util.List;

/** One partition number of every table in a session. The tables' copies end together and are sealed together. */
final class SourcePartition {
    enum Phase {
        OFFERED,
        COPYING,
        FOLLOWED,
        SEALING,
        SEALED,
        RELEASED
    }

    private final Feed[] feeds;
    private final OutletGroup outlets;
    private final boolean follow;
    private Phase phase = Phase.OFFERED;

    SourcePartition(
            List<TransferTable> tables, int partition, boolean follow, Outbox outbox, CopyCursor.Scratch scratch) {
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

    /** Moves to the phase that a request asks for, and refuses a request that comes in any other than {@code from}. */
    void advance(Phase from, Phase to, Sections request) {
        if (phase != from) {
            throw request.unexpected();
        }
        phase = to;
    }

    boolean mayMatch() {
        for (Feed feed : feeds) {
            if (feed.mayMatch()) {
                return true;
            }
        }
        return false;
    }

    /** Hashes a slice of each table whose digest is needed, for a seal or a match. Returns whether all are known. */
    boolean advanceDigests() {
        boolean known = true;
        for (Feed feed : feeds) {
            if (phase == Phase.SEALING || feed.mayMatch()) {
                known &= feed.advanceDigest();
            }
        }
        return known;
    }

    /** Returns the most that a copy adds to a frame beside its rows: BEGIN, ROWS and END for each table. */
    int sectionBytes() {
        return 3 * feeds.length * Sections.MAX_BYTES;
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
        boolean done = true;
        for (int table = 0; done && table < feeds.length; table++) {
            done = feeds[table].matches() || feeds[table].copyInto(draft, draft.room() - spareRoom - sectionBytes());
        }
        // A match is announced last. Its changes go into the rows that the demander holds, so if another table's
        // copy then failed and went back to its old rows, a commit to both would be left half applied.
        for (Feed feed : feeds) {
            if (done && feed.matches()) {
                feed.copyInto(draft, 0);
            }
        }
        for (Feed feed : feeds) {
            if (done) {
                feed.end(draft);
            }
            if (follow || !done) {
                feed.watch();
            }
        }
        if (done && follow) {
            phase = Phase.FOLLOWED;
        } else if (done) {
            release();
        }
    }

    /** Seals every table's partition, or none. Their digests must be known. */
    void seal(long transferId) {
        outlets.seal(transferId);
        phase = Phase.SEALED;
    }

    boolean wasUnsealedByHost(long transferId) {
        return phase == Phase.SEALED && !outlets.staysSealed(transferId);
    }

    void unseal(long transferId) {
        outlets.unseal(transferId);
    }

    /** Stops supplying. A sealed partition stays sealed: the demander may own it by now. */
    void release() {
        phase = Phase.RELEASED;
        outlets.close();
    }
}
