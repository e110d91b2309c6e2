package dev.shardleaf.internal.write;

import dev.shardleaf.PartitionState;
import dev.shardleaf.PartitionStateException;
import dev.shardleaf.StorageException;
import dev.shardleaf.StoreFullException;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.sync.Closures;
import dev.shardleaf.internal.partition.Lifespan;
import dev.shardleaf.internal.partition.RawTable;

/** Moves the deadlines of rows that have been read, in a table whose rows expire after access. A read never fails for it. */
public final class Renewal {
    private Renewal() {}

    /** Renews those of the rows that are due. Only an owner can, and not from a closure. */
    public static void afterRead(RawTable table, RowList found) {
        Lifespan lifespan = table.lifespan();
        for (int row = 0; lifespan.idleMillis() > 0 && row < found.size(); row++) {
            if (isDue(table, found, row)) {
                renewFrom(table, found, row);
                return;
            }
        }
    }

    private static boolean isDue(RawTable table, RowList found, int row) {
        return table.lifespan().isDue(found.deadline(row), table.expiry().lastReading())
                && table.stateOf(table.partitionOf(found, row)) == PartitionState.OWNING;
    }

    private static void renewFrom(RawTable table, RowList found, int first) {
        if (Closures.isInside()
                || !table.eviction().hasStarted()
                || !table.placer().canPlaceKeys()) {
            return;
        }
        try (WriteScope scope = WriteScope.borrow()) {
            for (int row = first; row < found.size(); row++) {
                if (isDue(table, found, row)) {
                    scope.rows().addRemoval(found, row);
                }
            }
            scope.renew(table, (position, current, next) -> {
                if (current.size() > 0) {
                    next.rows().addPut(current, 0, table.deadlineAfterUse(current.deadline(0)));
                }
            });
        } catch (PartitionStateException | StoreFullException | StorageException e) {
            // The rows keep their deadlines, and the next read tries again.
        }
    }
}
