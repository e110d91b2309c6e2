package dev.shardleaf.internal.write;

import dev.shardleaf.AppenderOptions;
import dev.shardleaf.PartitionState;
import dev.shardleaf.PartitionStateException;
import dev.shardleaf.ShardleafException;
import dev.shardleaf.core.internal.row.Bytes;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.sync.Closures;
import dev.shardleaf.internal.partition.IdCounter;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.read.ReadScope;
import java.util.stream.IntStream;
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
    private final IdCounter counter;
    private final int factor;
    private int singleRowsBeforeReserving;
    private int lastFoundOwned;

    // The block of ids that this writer has reserved and not yet used.
    private long nextId;
    private long endId;

    // Of the current call.
    private long idsAhead;
    private long idsTaken;

    public IdWriter(RawTable table, AppenderOptions options) {
        this.table = table;
        this.counter = table.ids();
        this.factor = options.reserveFactor();
        this.singleRowsBeforeReserving = options.reserveAfter();
    }

    /** Fills in the 8-byte keys of the scope's rows and writes them. Each row's id is set in {@code ids} once it is in. */
    public void write(WriteScope scope, long[] ids) {
        Closures.admitWrite(table.pool());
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
        if (nextId < endId) {
            counter.giveBack(nextId, endId);
            nextId = endId;
        }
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
            long id = peekId(rows.size() - row + idsAhead);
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
            nextId++;
            if (state == PartitionState.OWNING) {
                return;
            }
        }
    }

    /** Returns the next id, without using it. If there is none, it first reserves {@code count}. */
    private long peekId(long count) {
        nextId = Math.min(endId, Math.max(nextId, counter.floor()));
        if (nextId == endId) {
            nextId = counter.reserve(count);
            endId = nextId + count;
        }
        return nextId;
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
            long pastBlock = skipped - (endId - nextId);
            nextId = Math.min(endId, nextId + skipped);
            if (pastBlock > 0) {
                counter.reserve(pastBlock);
            }
        }
    }

    /** Leaves only the rows that must go round again in the scope, and returns their positions in the call. */
    private static int @Nullable [] keepUnwritten(WriteScope scope, int @Nullable [] positions) {
        RowBuffer rows = scope.rows();
        int count = rows.size();
        rows.removeIf(scope::isAppended);
        return rows.size() == 0
                ? null
                : IntStream.range(0, count)
                        .filter(row -> !scope.isAppended(row))
                        .map(row -> positions == null ? row : positions[row])
                        .toArray();
    }
}
