package dev.shardleaf.rebalance.internal.supply;

import dev.shardleaf.PartitionState;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.PartitionGroup;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.transfer.CopyCursor;
import dev.shardleaf.rebalance.internal.wire.Sections;
import java.util.List;

/** One partition of every table in a session. Its feeds end together and are sealed together. */
final class Source {
    enum Stage {
        OFFERED,
        COPYING,
        FOLLOWED,
        SEALING,
        SEALED,
        RELEASED
    }

    private final Feed[] feeds;
    private final PartitionGroup partitions;
    private final boolean follow;
    private Stage stage = Stage.OFFERED;

    Source(List<RawTable> tables, int partition, boolean follow, Outbox outbox, CopyCursor.Scratch scratch) {
        this.follow = follow;
        feeds = new Feed[tables.size()];
        partitions = new PartitionGroup(tables, partition);
        for (int table = 0; table < feeds.length; table++) {
            feeds[table] = new Feed(table, tables.get(table).partition(partition), outbox, scratch);
        }
    }

    Feed feed(int table) {
        return feeds[table];
    }

    Stage stage() {
        return stage;
    }

    boolean isCopying() {
        return stage == Stage.COPYING;
    }

    /** Takes the step that a request asks for, which must come in its turn. */
    void advance(Stage from, Stage to, Sections request) {
        if (stage != from) {
            throw request.unexpected();
        }
        stage = to;
    }

    boolean mayMatch() {
        for (Feed feed : feeds) {
            if (feed.mayMatch()) {
                return true;
            }
        }
        return false;
    }

    /** Hashes a slice of each table, or of each that may match. Returns whether all those digests are known. */
    boolean advanceDigests() {
        boolean known = true;
        for (Feed feed : feeds) {
            if (stage == Stage.SEALING || feed.mayMatch()) {
                known &= feed.advanceDigest();
            }
        }
        return known;
    }

    /** Returns the most that a copy adds to a frame beside its rows: BEGIN, ROWS and END for each table. */
    int sectionBytes() {
        return 3 * feeds.length * Sections.MAX_BYTES;
    }

    /** Runs the action while every table's writers are held off. */
    void exclusively(Runnable action) {
        partitions.exclusively(action);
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
            stage = Stage.FOLLOWED;
        } else if (done) {
            release();
        }
    }

    /** Seals every table's partition, or none. Their digests must be known. */
    void seal(long transferId) {
        partitions.durably(() -> {
            for (Feed feed : feeds) {
                feed.partition().checkSealable(transferId);
            }
            for (Feed feed : feeds) {
                feed.seal(transferId);
            }
        });
        stage = Stage.SEALED;
    }

    boolean wasUnsealedByHost(long transferId) {
        for (int table = 0; stage == Stage.SEALED && table < feeds.length; table++) {
            LocalPartition partition = feeds[table].partition();
            if (!partition.isSealedFor(transferId) && partition.state() != PartitionState.EVICTED) {
                return true;
            }
        }
        return false;
    }

    void unseal(long transferId) {
        partitions.durably(() -> {
            for (Feed feed : feeds) {
                feed.unseal(transferId);
            }
        });
    }

    /** Stops supplying. A sealed partition stays sealed: the demander may own it by now. */
    void release() {
        stage = Stage.RELEASED;
        for (Feed feed : feeds) {
            feed.close();
        }
    }
}
