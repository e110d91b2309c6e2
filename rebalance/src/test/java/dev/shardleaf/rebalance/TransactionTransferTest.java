package dev.shardleaf.rebalance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.Codecs;
import dev.shardleaf.Durability;
import dev.shardleaf.IndexKind;
import dev.shardleaf.PartitionStateException;
import dev.shardleaf.Snapshot;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.Transaction;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Transactions and snapshots at both ends of a transfer. */
@Tag("slow")
class TransactionTransferTest extends TwoNodes {
    private static final String ORDERS = "orders";
    private static final int PARTITIONS = 4;
    private static final int ACCOUNTS = 200;

    @Test
    void aCommitOfManyFramesIsAppliedWholeOrNotAtAll() throws IOException {
        List<Table<Long, String>> tables = List.of(load(source, USERS, 1, 10), load(source, ORDERS, 1, 10));
        Relay relay = closeLater(new Relay(server.address(), Relay.Fault.FALL_SILENT, 2_500_000));
        Transfer cutOff = run(Transfer.builder(target, relay.address(), USERS, ORDERS)
                .follow(true)
                .timeout(Duration.ofSeconds(1)));
        Store other = newStore(Store.builder());
        Relay flaky = closeLater(new Relay(server.address(), Relay.Fault.CUT, 1_200_000));
        Transfer resuming =
                run(Transfer.builder(other, flaky.address(), USERS, ORDERS).follow(true));

        try (Transaction transaction = source.begin()) {
            for (long key = 0; key < 1_500; key++) {
                for (Table<Long, String> table : tables) {
                    transaction.put(table, key, "x".repeat(1_000));
                }
            }
            resuming.await(WAIT);
            assertThat(users(other).size()).isEqualTo(10);
            transaction.commit();
        }

        resuming.await(WAIT);
        assertThat(resuming.progress().resumes()).isPositive();
        assertThatThrownBy(() -> cutOff.await(WAIT)).isInstanceOf(TransferException.class);
        for (Table<Long, String> table : tables) {
            assertSame(table, other.table(table.name(), Codecs.LONG, Codecs.STRING));
            assertThat(contents(target.table(table.name(), Codecs.LONG, Codecs.STRING)))
                    .hasSize(10)
                    .containsEntry(1L, valueOf(1));
        }
    }

    @Test
    void aTableThatMatchesGetsNoCommitWhileAnotherIsCopiedAgain() {
        List<Table<Long, String>> tables = List.of(load(source, USERS, 1, 10), load(source, ORDERS, 1, 20_000));
        Table<Long, String> users = load(target, USERS, 1, 10);
        Table<Long, String> orders = load(target, ORDERS, 1, 10);
        Transfer transfer = start(Transfer.builder(target, server.address(), USERS, ORDERS)
                .replace(true)
                .maxBytesPerSecond(200_000));
        waitUntil(() -> transfer.progress().rows() > 0);
        source.transact(transaction -> tables.forEach(table -> transaction.put(table, 0L, "new")));
        waitUntil(() -> transfer.progress().changes() > 0);
        transfer.close();
        assertThat(Arrays.asList(users.get(0L), orders.get(0L))).containsOnly(valueOf(0));
    }

    @Test
    void aFollowerWithoutRoomForACommitTakesNoneOfIt() {
        List<Table<Long, String>> tables = List.of(load(source, USERS, 1, 10), load(source, ORDERS, 1, 10));
        Store small = newStore(Store.builder().maxMemory(256 << 10));
        Transfer transfer =
                run(Transfer.builder(small, server.address(), USERS, ORDERS).follow(true));
        Map<Long, String> before = contents(tables.get(0));
        source.transact(transaction -> tables.forEach(table ->
                LongStream.range(0, 160).forEach(key -> transaction.put(table, key, "x".repeat(1_000)))));
        assertThatThrownBy(() -> transfer.await(WAIT)).hasMessageContaining("no room");
        for (Table<Long, String> table : tables) {
            assertThat(contents(small.table(table.name(), Codecs.LONG, Codecs.STRING)))
                    .isEqualTo(before);
        }
    }

    /** A backup of the durable follower opens as that would after a crash. */
    @Test
    void commitsStayWholeInAFollowersLogAndInItsOwnFollower(@TempDir Path directory) throws Exception {
        List<Table<Long, String>> tables = accountsOf(source);
        tables.forEach(table -> LongStream.range(0, ACCOUNTS).forEach(key -> table.put(key, balance(100))));
        Store middle =
                newStore(Store.builder().directory(directory.resolve("middle")).durability(Durability.WRITTEN));
        Transfer first =
                run(Transfer.builder(middle, server.address(), USERS, ORDERS).follow(true));
        SupplyServer relay = closeLater(SupplyServer.builder(middle).start());
        Transfer second =
                run(Transfer.builder(target, relay.address(), USERS, ORDERS).follow(true));
        var random = new SplittableRandom(1);
        for (int round = 0; round < (Boolean.getBoolean("shardleaf.long") ? 100 : 2); round++) {
            var teller = CompletableFuture.runAsync(
                    () -> IntStream.range(0, 300).forEach(payment -> pay(source, tables, random)),
                    task -> new Thread(task).start());
            audit(target, false);
            Path copy = directory.resolve("crash" + round);
            middle.backup(copy);
            do {
                audit(target, false);
            } while (!teller.isDone());
            teller.join();
            try (Store recovered = Store.builder().directory(copy).open()) {
                audit(recovered, false);
            }
        }
        first.await(WAIT);
        second.await(WAIT);
        assertSame(tables.get(0), users(target));
    }

    @Test
    void aCommitIntoASealedPartitionFailsWhole() {
        Table<Long, String> users = load(source, 2, 100);
        Map<Long, String> before = contents(users);
        Transfer transfer = run(pull().partitions(1).follow(true));
        try (Transaction transaction = source.begin()) {
            before.keySet().forEach(key -> transaction.put(users, key, "late"));
            transfer.handoff(WAIT);
            assertThatThrownBy(transaction::commit)
                    .isInstanceOf(PartitionStateException.class)
                    .hasMessageContaining("RENTING");
        }
        assertThat(contents(users)).isEqualTo(before);
        assertThat(contents(users(target))).isNotEmpty().doesNotContainValue("late");
    }

    @Test
    void aSnapshotOutlastsATransferThatReplacesItsRows() {
        Table<Long, String> fresh = load(source, 2, 3_000);
        Table<Long, String> stale = load(target, 2, 500);
        stale.put(1L, "stale");
        Map<Long, String> before = contents(stale);
        try (Snapshot snapshot = target.snapshot()) {
            Transfer abandoned = start(pull().replace(true).maxBytesPerSecond(50_000));
            waitUntil(() -> abandoned.progress().rows() > 0);
            stale.put(2L, "written while moving");
            try (Snapshot amid = target.snapshot()) {
                abandoned.close();
                assertThatThrownBy(() -> amid.get(stale, 1L)).hasMessageContaining("was MOVING");
            }
            assertThat(rowsOf(snapshot, stale)).isEqualTo(before);

            run(pull().replace(true));
            assertSame(fresh, stale);
            target.verify();
            assertThat(rowsOf(snapshot, stale)).isEqualTo(before);
        }
    }

    /**
     * Money moves between two tables within each partition, and within a third across partitions. A backup opens as the store
     * would after a crash, and the follower's line is cut again and again.
     */
    @Test
    void aBankKeepsItsMoneyInScansCrashesAndFollowers(@TempDir Path directory) throws Exception {
        Store bank =
                newStore(Store.builder().directory(directory.resolve("bank")).durability(Durability.WRITTEN));
        List<Table<Long, String>> tables = accountsOf(bank);
        tables.forEach(table -> LongStream.range(0, ACCOUNTS).forEach(key -> table.put(key, balance(100))));
        SupplyServer supplier = closeLater(SupplyServer.builder(bank).start());
        Relay relay = closeLater(new Relay(supplier.address(), Relay.Fault.CUT, 1_200_000));
        var stop = new AtomicBoolean();
        List<CompletableFuture<Void>> tellers = IntStream.range(0, 3)
                .mapToObj(seed -> CompletableFuture.runAsync(
                        () -> {
                            for (var random = new SplittableRandom(seed); !stop.get(); ) {
                                pay(bank, tables, random);
                            }
                        },
                        task -> new Thread(task).start()))
                .toList();
        Transfer transfer;
        try {
            transfer =
                    run(Transfer.builder(target, relay.address(), USERS, ORDERS).follow(true));
            for (int round = 0; round < (Boolean.getBoolean("shardleaf.long") ? 100 : 3); round++) {
                for (int scans = 0; scans < 20; scans++) {
                    audit(bank, true);
                    audit(target, false);
                }
                bank.checkpoint();
                Path copy = directory.resolve("crash" + round);
                bank.backup(copy);
                try (Store recovered = Store.builder().directory(copy).open()) {
                    audit(recovered, true);
                }
            }
        } finally {
            stop.set(true);
            tellers.forEach(CompletableFuture::join);
        }
        transfer.handoff(WAIT);
        assertHandedOff(tables.get(0), users(target));
        assertThat(tables.get(0).partition(0).position()).isGreaterThan(ACCOUNTS);
    }

    private static void pay(Store bank, List<Table<Long, String>> tables, SplittableRandom random) {
        long account = random.nextInt(ACCOUNTS);
        long other = random.nextInt(ACCOUNTS);
        int amount = random.nextInt(-50, 50);
        bank.transact(transaction -> {
            add(transaction, tables.get(0), account, amount);
            add(transaction, tables.get(1), account, -amount);
            add(transaction, tables.get(2), account, amount);
            add(transaction, tables.get(2), other, -amount);
        });
    }

    private static void add(Transaction transaction, Table<Long, String> table, long account, int amount) {
        transaction.put(
                table, account, balance(amountOf(Objects.requireNonNull(transaction.get(table, account))) + amount));
    }

    private static void audit(Store store, boolean acrossPartitions) {
        List<Table<Long, String>> tables = accountsOf(store);
        try (Snapshot snapshot = store.snapshot()) {
            Map<Long, String> second = rowsOf(snapshot, tables.get(1));
            assertThat(rowsOf(snapshot, tables.get(0)))
                    .hasSize(ACCOUNTS)
                    .allSatisfy((account, first) ->
                            assertThat(second).containsEntry(account, balance(200 - amountOf(first))));
            if (acrossPartitions) {
                assertThat(rowsOf(snapshot, tables.get(2)).values().stream()
                                .mapToInt(TransactionTransferTest::amountOf)
                                .sum())
                        .isEqualTo(100 * ACCOUNTS);
            }
        }
    }

    private static List<Table<Long, String>> accountsOf(Store store) {
        TableOptions options = TableOptions.defaults().partitions(PARTITIONS);
        return List.of(
                store.table(USERS, Codecs.LONG, Codecs.STRING, options),
                store.table(ORDERS, Codecs.LONG, Codecs.STRING, options),
                store.table("loans", Codecs.LONG, Codecs.STRING, options.index(IndexKind.HASH)));
    }

    /** Long enough for its old versions to be differences. */
    private static String balance(int amount) {
        return amount + " ".repeat(300);
    }

    private static int amountOf(String balance) {
        return Integer.parseInt(balance.strip());
    }

    private static Map<Long, String> rowsOf(Snapshot snapshot, Table<Long, String> table) {
        return contents(snapshot.scan(table));
    }
}
