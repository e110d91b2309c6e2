package dev.shardleaf.rebalance.internal.supply;

import dev.shardleaf.internal.transfer.TransferStore;
import dev.shardleaf.internal.transfer.TransferTable;
import dev.shardleaf.rebalance.internal.wire.Hello;
import dev.shardleaf.rebalance.internal.wire.Welcome;
import dev.shardleaf.rebalance.internal.wire.WireException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;

/** Answers a demander's questions about the store. A refusal names the table or partition that is missing. */
final class Offer {
    private Offer() {}

    /** Finds the tables, and checks that every partition that is needed is here and complete. */
    static List<TransferTable> find(TransferStore store, Hello hello) {
        List<TransferTable> tables = new ArrayList<>();
        for (String name : hello.tables()) {
            TransferTable table = store.find(name);
            if (table == null) {
                throw WireException.violation("the supplier has no table '" + name + "'");
            }
            if (tables.contains(table)) {
                throw WireException.violation("table '" + name + "' is asked for twice");
            }
            tables.add(table);
            checkPartitionCount(table, tables.get(0), hello.partitions());
            if (hello.needsAll()) {
                checkComplete(table, hello.partitionsOf(table.partitionCount()));
            }
        }
        return tables;
    }

    private static void checkComplete(TransferTable table, BitSet wanted) {
        for (int number = wanted.nextSetBit(0); number >= 0; number = wanted.nextSetBit(number + 1)) {
            table.checkComplete(number);
        }
    }

    private static void checkPartitionCount(TransferTable table, TransferTable first, BitSet wanted) {
        if (table.partitionCount() != first.partitionCount()) {
            throw WireException.violation(
                    "table '%s' has %d partitions and table '%s' has %d, so they need a transfer each"
                            .formatted(first.name(), first.partitionCount(), table.name(), table.partitionCount()));
        }
        if (wanted.length() > table.partitionCount()) {
            throw WireException.violation("table '%s' has partitions 0 to %d, and no partition %d"
                    .formatted(table.name(), table.partitionCount() - 1, wanted.length() - 1));
        }
    }

    static Welcome describe(List<TransferTable> tables, Hello hello, int timeoutMillis) {
        List<Map<String, String>> properties = new ArrayList<>();
        BitSet wanted = hello.partitionsOf(tables.get(0).partitionCount());
        long rows = 0;
        for (TransferTable table : tables) {
            properties.add(table.properties());
            for (int number = wanted.nextSetBit(0); number >= 0; number = wanted.nextSetBit(number + 1)) {
                rows += table.size(number);
            }
        }
        return new Welcome(timeoutMillis, rows, properties);
    }
}
