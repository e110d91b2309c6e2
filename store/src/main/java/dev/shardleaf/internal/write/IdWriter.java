package dev.shardleaf.internal.write;

import dev.shardleaf.AppenderOptions;
import dev.shardleaf.PartitionState;
import dev.shardleaf.PartitionStateException;
import dev.shardleaf.ShardleafException;
import dev.shardleaf.core.internal.row.Bytes;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.sync.Closures;
import dev.shardleaf.internal.partition.IdBlock;
import dev.shardleaf.internal.partition.IdCounter;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.read.ReadScope;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows under generated keys. One thread at a time.
 *
 * <p>Ids are chosen with no lock held, so a choice can turn out wrong: a caller has put a row under that key, or its
 * partition has changed hands. The write path then leaves the key alone, and the row goes round again with another id.
 */
public final class IdWriter {
    /**
     * For this many ids that a call has found taken, it skips one more unseen. So it crosses millions of explicit keys
     * in a few hundred steps, and overshoots them by a sixteenth at most.
     */
    private static final int TAKEN_PER_SKIPPED = 16;

    /** With a hash, the chance of missing an owned partition this many times over is 1 in 10^27. */
    private static final int MISSES_PER_PARTITION = 64;

    private final RawTable table;
    private final IdBlock block;
    private final int factor;
    private int singleRowsBeforeReserving;
    private int lastFoundOwned;

    // Of the current call.
    private long idsAhead;
    private long idsTaken;

    public IdWriter(RawTable table, AppenderOptions options) {
        this.table = table;
        this.block = new IdBlock(table.ids());
        this.factor = options.reserveFactor();
        this.singleRowsBeforeReserving = options.reserveAfter();
    }

    /** Fills in the 8-byte keys of the scope's rows and writes them. Each row's id is set in {@code ids} once it is in. */
    public void write(WriteScope scope, long[] ids) {
        Closures.refuseIfInside();
        RowBuffer rows = scope.rows();
        boolean tooEarly = rows.size() == 1 && singleRowsBeforeReserving > 0;
        singleRowsBeforeReserving -= tooEarly ? 1 : 0;
        idsAhead = tooEarly ? 0 : rows.size() * (factor - 1L);
        idsTaken = 0;
        for (int[] positions = null; rows.size() > 0; positions = keepUnwritten(scope, positions)) {
            assignIds(rows);
            try {
                passOver(scope.append(table, idOf(rows, rows.size() - 1) + 1));
            } catch (PartitionStateException e) {
                // It changed hands since its ids were chosen, and nothing was written.
            } finally {
                for (int row = 0; row < rows.size(); row++) {
                    if (scope.isAppended(row)) {
                        ids[positions == null ? row : positions[row]] = idOf(rows, row);
                    }
                }
            }
        }
    }

    public void giveBackUnused() {
        block.giveBack();
    }

    static long idOf(RowList rows, int row) {
        return Bytes.getLongBigEndian(rows.array(), rows.keyOffset(row)) ^ Long.MIN_VALUE;
    }

    private void assignIds(RowBuffer rows) {
        assignOwnedId(rows, 0);
        while (rows.size() > 1 && isTaken(rows)) { // Crosses explicit keys first, so that the batch keeps its order.
            passOver(1);
            assignOwnedId(rows, 0);
        }
        for (int row = 1; row < rows.size(); row++) {
            assignOwnedId(rows, row);
        }
    }

    private void assignOwnedId(RowBuffer rows, int row) {
        for (int misses = 0; ; misses++) {
            long id = block.peek(rows.size() - row + idsAhead);
            if (id >= IdCounter.LIMIT) {
                throw new ShardleafException("Table '%s' has used up its ids, which end at 2^62. Append to a new table."
                        .formatted(table.name()));
            }
            Bytes.putLongBigEndian(rows.array(), rows.keyOffset(row), id ^ Long.MIN_VALUE);
            int number = table.partitionOf(rows, row);
            PartitionState state = table.stateOf(number);
            boolean hopeless = state != PartitionState.OWNING
                    && (misses == 0 ? !ownsAny() : misses > MISSES_PER_PARTITION * table.partitionCount());
            if (hopeless) {
                table.checkOpen();
                throw table.refusal(number, state, "appended to, and no id was found for a partition that can");
            }
            block.advance(1);
            if (state == PartitionState.OWNING) {
                return;
            }
        }
    }

    private boolean ownsAny() {
        for (int tried = 0; tried < table.partitionCount(); tried++) {
            if (table.stateOf(lastFoundOwned) == PartitionState.OWNING) {
                return true;
            }
            lastFoundOwned = (lastFoundOwned + 1) % table.partitionCount();
        }
        return false;
    }

    private boolean isTaken(RowList rows) {
        try (ReadScope lookup = ReadScope.borrow()) {
            lookup.keys().addRemoval(rows, 0);
            return lookup.find(table, false);
        } catch (PartitionStateException e) {
            return false; // The write will find that out too.
        }
    }

    private void passOver(long taken) {
        if (taken > 0) {
            long skipped = (idsTaken + taken) / TAKEN_PER_SKIPPED;
            idsTaken += taken + skipped;
            block.advance(skipped);
        }
    }

    /** Leaves only the rows that must go round again in the scope, and returns their positions in the call. */
    private static int @Nullable [] keepUnwritten(WriteScope scope, int @Nullable [] positions) {
        RowBuffer rows = scope.rows();
        int first = 0;
        while (first < rows.size() && scope.isAppended(first)) {
            first++;
        }
        if (first == rows.size()) {
            scope.clear();
            return null;
        }
        RowBuffer rest = new RowBuffer();
        int[] restPositions = new int[rows.size() - first];
        for (int row = first; row < rows.size(); row++) {
            if (!scope.isAppended(row)) {
                restPositions[rest.size()] = positions == null ? row : positions[row];
                rest.add(rows, row);
            }
        }
        scope.clear();
        for (int row = 0; row < rest.size(); row++) {
            rows.add(rest, row);
        }
        return restPositions;
    }
}
