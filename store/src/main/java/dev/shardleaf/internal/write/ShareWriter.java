package dev.shardleaf.internal.write;

import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.internal.index.IndexProbes;
import dev.shardleaf.core.internal.index.IndexScratch;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.row.SortedRows;
import dev.shardleaf.internal.partition.CompactionMarks;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.room.RoomMaker;
import dev.shardleaf.internal.transfer.Intake;
import org.jspecify.annotations.Nullable;

/**
 * Takes a sorted batch through the write path, one partition's share at a time and each in its turn. Reusable, for one
 * thread at a time.
 */
final class ShareWriter {
    private final SortedRows sorted;
    private final Shares shares;
    private final IndexScratch indexes;
    private @Nullable Lookahead lookahead;
    private int lookedAt;

    // Which rows are to lie together: by default, all that go to one partition.
    private boolean related = true;
    private int @Nullable [] groupNumbers;

    ShareWriter(SortedRows sorted, Shares shares, IndexScratch indexes) {
        this.sorted = sorted;
        this.shares = shares;
        this.indexes = indexes;
    }

    /** Says whether rows belong together at all and, if not all of a share do, gives each row of the batch its group. */
    void place(boolean relatedRows, int @Nullable [] groups) {
        related = relatedRows;
        groupNumbers = groups;
    }

    /** Writes every share. The caller has pinned their partitions. */
    void writeShares(EntryWrite write) {
        lookedAt = 0;
        for (int share = 0; share < shares.size(); share++) {
            LocalPartition partition = shares.partition(share);
            partition.locks.takeTurnIfOrdered();
            try {
                if (partition.evicts()) {
                    writeEvicting(write, share);
                } else {
                    writeRange(write, share, shares.from(share), shares.to(share));
                }
            } catch (OutOfPagesException e) {
                if (partition.evicts() || !write.canBeRetried()) {
                    throw e;
                }
                writeRest(write, share);
                return;
            } finally {
                endTurn(write, share);
            }
        }
    }

    /**
     * Key order may have put a put before the removal that makes room for it. All turns are kept through both passes, so
     * that each share is still one change. The caller has the first.
     */
    private void writeRest(EntryWrite write, int first) {
        try {
            for (int share = first + 1; share < shares.size(); share++) {
                // Or the next one's writer might wait for this one's garbage, as we wait for its turn.
                CompactionMarks.markStuck(shares.partition(share - 1));
                shares.partition(share).locks.takeTurnIfOrdered();
            }
            writeRemaining(write, first, true);
            writeRemainingPuts(write, first);
        } finally {
            for (int share = first + 1; share < shares.size(); share++) {
                endTurn(write, share);
            }
        }
    }

    /** An allocation cannot move the rows of the index page that its own writer holds, but from here they can be moved. */
    private void writeRemainingPuts(EntryWrite write, int first) {
        while (true) {
            try {
                writeRemaining(write, first, false);
                return;
            } catch (OutOfPagesException e) {
                if (!shares.partition(0).table().room().makeRoomBetweenWrites()) {
                    throw e;
                }
            }
        }
    }

    /** Whenever a row finds no room, records the rows before it, makes room and goes on from there. */
    private void writeEvicting(EntryWrite write, int share) {
        LocalPartition partition = shares.partition(share);
        int end = shares.to(share);
        int failures = 0;
        int rowsPerTry = end;
        for (int from = shares.from(share); from < end; ) {
            int to = write.firstWhere(true, from, Math.min(end, from + (failures > 1 ? 1 : rowsPerTry)));
            OutOfPagesException full = tryWithoutMakingRoom(write, share, from, to);
            int next = write.firstWhere(false, from, end);
            failures = (next == from ? failures : 0) + (full == null ? 0 : 1);
            from = next;
            if (full != null && from < end) {
                record(write, share);
                lookedAt = from;
                rowsPerTry = IndexProbes.LANES; // A preload creates all the rows of a try, or none.
                Runnable pause = write.canBeRetried() ? partition.locks::yieldTurn : RoomMaker::pause;
                if (!partition
                        .table()
                        .room()
                        .makeRoomIn(partition, write.wantedBytes(from), end - from - 1, failures, pause)) {
                    throw full;
                }
            }
        }
    }

    private @Nullable OutOfPagesException tryWithoutMakingRoom(EntryWrite write, int share, int from, int to) {
        PageOwner owner = shares.partition(share).holding().data().owner;
        owner.setMakesRoom(false);
        try {
            writeRange(write, share, from, to);
            return null;
        } catch (OutOfPagesException e) {
            return e;
        } finally {
            owner.setMakesRoom(true);
        }
    }

    private void writeRange(EntryWrite write, int share, int start, int end) {
        RowList distinct = sorted.distinct();
        LocalPartition partition = shares.partition(share);
        if (distinct.size() == 1) {
            write.writeShare(partition, 0, 1);
            return;
        }
        if (lookahead == null) {
            lookahead = new Lookahead(indexes);
        }
        try {
            int[] groups = groupNumbers;
            if (groups != null) {
                write.createInGroups(partition, start, end, row -> groups[sorted.position(row, 0)]);
            }
            write.beginShare(partition, start, end, related);
            for (int from = start, to; from < end; from = to) {
                if (from >= lookedAt) {
                    lookedAt = lookahead.advance(distinct, shares, share, from);
                }
                to = Math.min(lookedAt, end);
                write.write(partition, from, to, lookahead);
            }
        } finally {
            write.endShare(start, end);
        }
    }

    private void writeRemaining(EntryWrite write, int first, boolean removals) {
        for (int share = first; share < shares.size(); share++) {
            for (int row = shares.from(share); row < shares.to(share); row++) {
                if (!write.isApplied(row) && sorted.distinct().isRemoval(row) == removals) {
                    write.write(shares.partition(share), row, row + 1, null);
                }
            }
        }
    }

    private void endTurn(EntryWrite write, int share) {
        LocalPartition partition = shares.partition(share);
        if (!partition.locks.hasTurn()) {
            return;
        }
        try {
            record(write, share);
            Intake intake = partition.holding().intake();
            if (intake != null) {
                intake.localKeys.addApplied(write, shares.from(share), shares.to(share));
            }
        } finally {
            write.leave();
            if (partition.evicts()) {
                partition.holding().data().owner.stopGathering();
            }
            partition.locks.endTurn();
        }
    }

    private void record(EntryWrite write, int share) {
        LocalPartition partition = shares.partition(share);
        write.record(partition, shares.from(share), shares.to(share), partition.position());
    }
}
