package dev.shardleaf.internal.catalog;

import dev.shardleaf.core.internal.sync.Closures;
import dev.shardleaf.internal.changes.ChangeHook;
import dev.shardleaf.internal.definition.TableDefinition;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.partition.Ranking;
import dev.shardleaf.internal.partition.RawTable;
import java.util.function.UnaryOperator;

/** Changes the definition of an open table: first on the disk, and then in memory while no writer is at work. */
public final class Redefinition {
    private Redefinition() {}

    /** Gives the table what the function makes of its definition. Changes of one table take turns. */
    public static void apply(RawTable table, UnaryOperator<TableDefinition> change) {
        Closures.refuseIfInside();
        table.redefining().lock();
        try {
            table.checkOpen();
            TableDefinition next = change.apply(table.definition());
            if (!next.equals(table.definition())) {
                table.tableJournal().redefined(next);
                take(table, next);
            }
        } finally {
            table.redefining().unlock();
        }
    }

    private static void take(RawTable table, TableDefinition next) {
        boolean evicts = next.options().evictWhenFull();
        boolean isBounded = next.options().maxMemory().isPresent();
        Ranking old = table.ranking();
        withoutWriters(table, () -> {
            table.redefine(next);
            table.rank(evicts, old == null ? isBounded : old != table.eviction().shared);
            table.applyBound();
            for (LocalPartition partition : table.usedPartitions()) {
                for (ChangeHook hook : partition.watchers.hooks()) {
                    hook.redefined();
                }
            }
        });
        if (evicts) {
            try {
                shrinkToBound(table); // While what is known of its rows is still there.
            } finally {
                withoutWriters(table, () -> table.rank(true, isBounded));
            }
        }
        table.journal().acknowledge();
    }

    private static void shrinkToBound(RawTable table) {
        table.enterWrite();
        try {
            table.evictToBound();
        } finally {
            table.leaveWrite();
        }
    }

    private static void withoutWriters(RawTable table, Runnable change) {
        table.pool().writeGate().shut();
        try {
            table.checkOpen();
            change.run();
        } catch (Error e) {
            throw table.pool().stop(e);
        } finally {
            table.pool().writeGate().reopen();
        }
    }
}
