package dev.shardleaf.rebalance.example;

import static java.util.Objects.requireNonNullElse;

import dev.shardleaf.Codecs;
import dev.shardleaf.PartitionState;
import dev.shardleaf.Partitioner;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.LongStream;

/** A table with one chain of {@link Link}s in each partition. A chain's first key holds its last link, and the next ones each link. */
final class Chains {
    static final String TABLE = "chains";
    static final int PARTITIONS = 16;

    private final Store store;
    private final Table<Long, String> table;

    Chains(Store store) {
        this.store = store;
        TableOptions options =
                TableOptions.defaults().partitions(PARTITIONS).partitioner(Partitioner.byPrefix(Integer.BYTES));
        table = store.table(TABLE, Codecs.LONG, Codecs.STRING, options);
    }

    /** Adds a link to the chain as this node has it. */
    Link extend(int partition) {
        long head = headOf(partition);
        return store.transactAndGet(transaction -> {
            Link last = Link.parse(requireNonNullElse(transaction.get(table, head), "0 0 0 0"));
            Link next = new Link(
                    partition, last.place() + 1, ThreadLocalRandom.current().nextLong(), last.id());
            transaction.put(table, head, next.format());
            transaction.put(table, head + next.place(), next.format());
            return next;
        });
    }

    /** Returns the links that this node holds, as an owner or as a backup. */
    List<Link> links() {
        try (var rows = table.only(PartitionState.OWNING, PartitionState.BACKUP).stream()) {
            return rows.filter(row -> row.getKey().intValue() != 0)
                    .map(row -> Link.parse(row.getValue()))
                    .toList();
        }
    }

    private long headOf(int partition) {
        return LongStream.iterate(0, key -> key + (1L << Integer.SIZE))
                .filter(key -> table.partitionOf(key) == partition)
                .findFirst()
                .orElseThrow();
    }
}
