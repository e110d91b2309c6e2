package dev.shardleaf.rebalance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.Codecs;
import dev.shardleaf.Cursor;
import dev.shardleaf.PartitionState;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.internal.lineage.Stand;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;

/** A source store with a server, and a target store. After each test, every store must be sound and leak no page. */
@Timeout(120)
abstract class TwoNodes {
    static final Duration WAIT = Duration.ofSeconds(60);
    static final String USERS = "users";

    private final ArrayDeque<AutoCloseable> opened = new ArrayDeque<>();
    final Store source = newStore(Store.builder());
    final Store target = newStore(Store.builder());
    final SupplyServer server = closeLater(SupplyServer.builder(source).start());

    @AfterEach
    void closeAll() throws Exception {
        while (!opened.isEmpty()) {
            opened.pop().close();
        }
    }

    final <T extends AutoCloseable> T closeLater(T resource) {
        opened.push(resource);
        return resource;
    }

    final Store newStore(Store.Builder builder) {
        Store store = closeLater(builder.open());
        closeLater(() -> {
            store.verify();
            store.tableNames().forEach(store::dropTable);
            assertThat(store.stats().usedBytes()).isZero();
        });
        return store;
    }

    final Transfer.Builder pull() {
        return Transfer.builder(target, server.address(), USERS);
    }

    final Transfer start(Transfer.Builder builder) {
        return closeLater(builder.start());
    }

    /** Runs a transfer until it has caught up. */
    final Transfer run(Transfer.Builder builder) {
        Transfer transfer = start(builder);
        transfer.await(WAIT);
        return transfer;
    }

    static Table<Long, String> users(Store store) {
        return store.table(USERS, Codecs.LONG, Codecs.STRING);
    }

    static Table<Long, String> load(Store store, int partitions, int rows) {
        return load(store, USERS, partitions, rows);
    }

    /** Creates a table with the keys from 0, and values of 100 bytes. */
    static Table<Long, String> load(Store store, String name, int partitions, int rows) {
        TableOptions options = TableOptions.defaults().partitions(partitions);
        Table<Long, String> table = store.table(name, Codecs.LONG, Codecs.STRING, options);
        Map<Long, String> entries = new HashMap<>();
        for (long key = 0; key < rows; key++) {
            entries.put(key, valueOf(key));
        }
        table.putAll(entries);
        return table;
    }

    static String valueOf(long key) {
        return (key + "-".repeat(100)).substring(0, 100);
    }

    static Map<Long, String> contents(Table<Long, String> table) {
        return contents(table.scan());
    }

    static Map<Long, String> contents(Cursor<Long, String> cursor) {
        Map<Long, String> rows = new TreeMap<>();
        try (cursor) {
            while (cursor.next()) {
                rows.put(cursor.key(), cursor.value());
            }
        }
        return rows;
    }

    static List<PartitionState> states(Table<?, ?> table) {
        return IntStream.range(0, table.options().partitions())
                .mapToObj(number -> table.partition(number).state())
                .toList();
    }

    static void assertSame(Table<?, ?> expected, Table<?, ?> actual) {
        assertSame(expected, actual, 0);
    }

    /** The new owner has the same rows, one term later. */
    static void assertHandedOff(Table<?, ?> former, Table<?, ?> owner) {
        assertSame(former, owner, Stand.TERM_GAP);
    }

    private static void assertSame(Table<?, ?> expected, Table<?, ?> actual, long positionsAhead) {
        for (int number = 0; number < expected.options().partitions(); number++) {
            assertThat(actual.partition(number).size())
                    .isEqualTo(expected.partition(number).size());
            assertThat(actual.partition(number).digest())
                    .isEqualTo(expected.partition(number).digest());
            assertThat(actual.partition(number).position())
                    .isEqualTo(expected.partition(number).position() + positionsAhead);
        }
    }

    /** The test's timeout ends a wait that never would. */
    static void waitUntil(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            assertThat(Thread.currentThread().isInterrupted()).isFalse();
            LockSupport.parkNanos(1_000_000);
        }
    }
}
