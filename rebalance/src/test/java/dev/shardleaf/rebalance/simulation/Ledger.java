package dev.shardleaf.rebalance.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.Codecs;
import dev.shardleaf.Cursor;
import dev.shardleaf.IndexKind;
import dev.shardleaf.PartitionState;
import dev.shardleaf.Partitioner;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.Transaction;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;

/**
 * The model of a replicated cluster's rows. Every write is a commit that also adds its number to a list in its partition, so a copy tells
 * its whole history, and the history tells its rows.
 */
final class Ledger {
    static final List<String> TABLES = List.of("lists", "rows");

    private static final int KEYS = 400;

    private final int partitions;
    private final String[] acknowledged;
    private int writes;

    Ledger(int partitions) {
        this.partitions = partitions;
        acknowledged = new String[partitions];
        Arrays.fill(acknowledged, "");
    }

    /** Creates the tables. A key's last byte is its partition. */
    void createTables(Store store, IndexKind index) {
        Partitioner lastByte = new Partitioner() {
            @Override
            public String name() {
                return "last byte";
            }

            @Override
            public int partitionOf(byte[] key, int offset, int length, int count) {
                return key[offset + length - 1];
            }
        };
        for (String name : TABLES) {
            store.table(
                    name,
                    Codecs.LONG,
                    Codecs.STRING,
                    TableOptions.defaults()
                            .partitions(partitions)
                            .partitioner(lastByte)
                            .index(index));
        }
    }

    /** Writes to a partition that the store owns, and returns its history up to that write. */
    String write(Store store, int partition) {
        String history = historyIn(store, partition) + ++writes + " ";
        try (Transaction transaction = store.begin()) {
            transaction.put(table(store, 0), (long) partition, history);
            changesOf(writes, partition).forEach((key, value) -> {
                if (value == null) {
                    transaction.remove(table(store, 1), key);
                } else {
                    transaction.put(table(store, 1), key, value);
                }
            });
            transaction.commit();
        }
        return history;
    }

    /** Of two histories that were acknowledged, one must have the other. */
    void acknowledge(int partition, String history) {
        if (!acknowledged[partition].startsWith(history)) {
            assertThat(history)
                    .as("a later acknowledged history of partition " + partition)
                    .startsWith(acknowledged[partition]);
            acknowledged[partition] = history;
        }
    }

    /** Checks that a copy has every acknowledged write, and just the rows of its history. */
    void check(Store store, int partition) {
        String history = historyIn(store, partition);
        assertThat(history).as("the history of partition " + partition).startsWith(acknowledged[partition]);
        Map<Long, String> expected = new HashMap<>();
        for (String write : history.isEmpty() ? new String[0] : history.split(" ", 0)) {
            changesOf(Integer.parseInt(write), partition)
                    .forEach((key, value) -> expected.compute(key, (unused, old) -> value));
        }
        Map<Long, String> found = new HashMap<>();
        try (Cursor<Long, String> cursor = table(store, 1).partition(partition).scan()) {
            while (cursor.next()) {
                found.put(cursor.key(), cursor.value());
            }
        }
        assertThat(found).isEqualTo(expected);
    }

    static PartitionState stateIn(Store store, int partition) {
        return table(store, 0).partition(partition).state();
    }

    private static String historyIn(Store store, int partition) {
        return Objects.requireNonNullElse(table(store, 0).get((long) partition), "");
    }

    /** A null value is a removal. */
    private static Map<Long, String> changesOf(int write, int partition) {
        SplittableRandom random = new SplittableRandom(write);
        Map<Long, String> changes = new HashMap<>();
        for (int left = random.nextInt(12) == 0 ? 150 : 1; left > 0; left--) {
            changes.put(
                    random.nextLong(KEYS) << Byte.SIZE | partition, random.nextInt(5) == 0 ? null : "write " + write);
        }
        return changes;
    }

    private static Table<Long, String> table(Store store, int index) {
        return store.table(TABLES.get(index), Codecs.LONG, Codecs.STRING);
    }
}
