package dev.shardleaf.rebalance;

import static dev.shardleaf.PartitionState.BACKUP;
import static dev.shardleaf.PartitionState.OWNING;
import static dev.shardleaf.PartitionState.RENTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.Codecs;
import dev.shardleaf.PartitionStateException;
import dev.shardleaf.Range;
import dev.shardleaf.Store;
import dev.shardleaf.Subscription;
import dev.shardleaf.Table;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Transfers that follow their source: backups, failover and handoff. */
@Tag("slow")
class FollowTest extends TwoNodes {
    @Test
    void aBackupGetsEveryKindOfWrite() {
        Table<Long, String> users = load(source, 4, 10_000);
        Transfer transfer = run(pull().follow(true));
        Table<Long, String> backup = users(target);
        assertThat(states(backup)).containsOnly(BACKUP);
        assertThatThrownBy(() -> backup.put(1L, "no")).isInstanceOf(PartitionStateException.class);

        List<Runnable> writes = List.of(
                () -> users.put(1L, "changed"),
                () -> users.put(-1L, "x".repeat(16 << 20)),
                () -> users.remove(2L),
                () -> users.invokeAll(List.of(3L, 3L, 4L), (key, value) -> value + "!"),
                () -> users.removeRange(Range.between(100L, 9000L)),
                users::clear,
                () -> users.putAll(Map.of(5L, "five", 6L, "")));
        for (Runnable write : writes) {
            write.run();
            transfer.await(WAIT);
            assertSame(users, backup);
        }
        assertThat(transfer.progress().restarts()).isZero();
    }

    @Test
    void aBackupsSlowListenerSlowsItsTransferAndMissesNothing() {
        Table<Long, String> users = load(source, 1, 1);
        Transfer transfer = run(pull().follow(true).timeout(Duration.ofSeconds(8)));
        var release = new CompletableFuture<Void>();
        var heard = new AtomicLong();
        Subscription subscription = users(target).listen(change -> {
            release.join();
            heard.incrementAndGet();
        });
        try {
            for (long key = 1; key <= 200; key++) {
                users.put(key, "x".repeat(100_000));
            }
            waitUntil(() -> users(target).size() > 40);

            load(source, "other", 1, 1000);
            run(Transfer.builder(target, server.address(), "other"));
            assertThat(users(target).size()).isLessThan(150);
        } finally {
            release.complete(null);
        }
        transfer.await(WAIT);
        subscription.flush();
        assertThat(heard).hasValue(200);
        assertSame(users, users(target));
    }

    @Test
    void aHandoffUnderWritersLosesNoAcknowledgedWrite() {
        Table<Long, String> users = load(source, 16, 100_000);
        Map<Long, String> model = new ConcurrentHashMap<>(contents(users));
        Transfer transfer = start(pull().follow(true).maxBytesPerSecond(40 << 20));
        List<CompletableFuture<Void>> writers = new ArrayList<>();
        for (int i = 0; i < 2; i++) {
            int parity = i;
            writers.add(CompletableFuture.runAsync(
                    () -> writeUntilOwned(users, transfer, model, parity), task -> new Thread(task).start()));
        }

        transfer.handoff(WAIT);
        writers.forEach(CompletableFuture::join);

        assertThat(transfer.progress().changes()).isPositive();
        assertThat(states(users)).containsOnly(RENTING);
        assertThat(states(users(target))).containsOnly(OWNING);
        assertThat(contents(users(target))).isEqualTo(model);
        assertHandedOff(users, users(target));
        for (int number = 0; number < 16; number++) {
            users.partition(number).drop();
        }
        assertThat(source.stats().usedBytes()).isZero();
    }

    private static void writeUntilOwned(
            Table<Long, String> users, Transfer transfer, Map<Long, String> model, int parity) {
        SplittableRandom random = new SplittableRandom(parity);
        CompletableFuture<Void> completion = transfer.completion();
        for (int i = 0; !completion.isDone(); i++) {
            long key = 2L * random.nextInt(60_000) + parity;
            try {
                if (random.nextBoolean()) {
                    users.put(key, "write " + i);
                    model.put(key, "write " + i);
                } else {
                    users.remove(key);
                    model.remove(key);
                }
            } catch (PartitionStateException sealed) {
                assertThat(sealed.state()).isEqualTo(RENTING);
            }
            LockSupport.parkNanos(i % 50 == 0 ? 100_000 : 0);
        }
    }

    @Test
    void aCopyThatDiffersIsNotOwnedUntilTheHostHasDrained() {
        Table<Long, String> users = load(source, 1, 1000);
        Transfer transfer = start(pull().follow(true).maxBytesPerSecond(1));
        Table<Long, String> copy = users(target);
        users.put(900L, "first");
        copy.put(900L, "first");
        transfer.maxBytesPerSecond(Long.MAX_VALUE);
        users.put(900L, "second");

        assertThatThrownBy(() -> transfer.handoff(WAIT))
                .isInstanceOf(TransferException.class)
                .hasMessageContaining("was not handed off");
        assertThat(states(users)).containsOnly(OWNING);
        assertThat(states(copy)).containsOnly(BACKUP);
        assertThatThrownBy(() -> copy.put(901L, "not the host's")).isInstanceOf(PartitionStateException.class);

        copy.put(900L, "second");
        transfer.handoff(WAIT);
        assertHandedOff(users, copy);
    }

    @Test
    void severalTablesAreHandedOffTogether() {
        Table<Long, String> users = load(source, 4, 30_000);
        Table<Long, String> orders = load(source, "orders", 4, 30_000);
        Transfer transfer = run(Transfer.builder(target, server.address(), USERS, "orders")
                .partitions(1, 2)
                .follow(true));
        orders.removeRange(Range.between(0L, 100L));

        transfer.handoff(WAIT);

        Table<Long, String> copiedOrders = target.table("orders", Codecs.LONG, Codecs.STRING);
        assertThat(states(users)).containsExactly(OWNING, RENTING, RENTING, OWNING);
        assertThat(states(orders)).isEqualTo(states(users));
        assertThat(states(copiedOrders)).isEqualTo(states(users(target)));
        assertThat(copiedOrders.partition(2).digest())
                .isEqualTo(orders.partition(2).digest());
    }

    @Test
    void aPartitionIsHandedOffOnlyOnce() {
        load(source, 1, 100);
        Store rival = newStore(Store.builder());
        Transfer second = run(Transfer.builder(rival, server.address(), USERS).follow(true));
        run(pull().follow(true)).handoff(WAIT);

        assertThatThrownBy(() -> second.handoff(WAIT)).hasMessageContaining("RENTING on the supplier");
        assertThat(states(users(rival))).containsOnly(BACKUP);
    }

    @Test
    void theSupplierCanWaitForItsBackups() {
        Table<Long, String> users = load(source, 1, 100);
        users.put(1L, "early");
        long position = users.partition(0).position();
        CompletableFuture<Void> one = server.awaitBackup(USERS, 0, position, WAIT);
        CompletableFuture<Void> two = server.awaitBackups(USERS, 0, position, 2, WAIT);
        assertThat(server.awaitBackup(USERS, 0, position, Duration.ofMillis(20)))
                .failsWithin(WAIT)
                .withThrowableThat()
                .withCauseInstanceOf(TimeoutException.class);

        start(pull().follow(true));
        one.join();
        for (int i = 0; i < 200; i++) {
            users.put(1L, "write " + i);
            server.awaitBackup(USERS, 0, users.partition(0).position(), WAIT).join();
            assertThat(users(target).get(1L)).isEqualTo("write " + i);
        }
        assertThat(two).isNotDone();
        start(Transfer.builder(newStore(Store.builder()), server.address(), USERS)
                .follow(true));
        two.join();

        CompletableFuture<Void> never = server.awaitBackup(USERS, 0, Long.MAX_VALUE, WAIT);
        server.close();
        assertThat(never).isCompletedExceptionally();
    }

    @Test
    void positionsShowTheNewestBackupAndOwnPromotesIt() {
        Table<Long, String> users = load(source, 1, 100);
        Store stale = newStore(Store.builder());
        run(Transfer.builder(stale, server.address(), USERS).follow(true)).close();
        Transfer transfer = run(pull().follow(true).timeout(Duration.ofSeconds(2)));
        users.put(1L, "latest");
        transfer.await(WAIT);

        server.close();

        assertThat(transfer.completion()).failsWithin(WAIT).withThrowableThat().withMessageContaining("Gave up");
        assertThat(users(target).partition(0).position())
                .isEqualTo(users(stale).partition(0).position() + 1);
        users(target).partition(0).own();
        users(target).put(2L, "promoted");
        SupplyServer promoted = closeLater(SupplyServer.builder(target).start());
        run(Transfer.builder(stale, promoted.address(), USERS).follow(true).replace(true));
        assertSame(users(target), users(stale));
    }

    @Test
    void aPromotedBackupHearsNoMoreFromItsSource() {
        Table<Long, String> users = load(source, 2, 100);
        Transfer transfer = run(pull().follow(true));
        Table<Long, String> copy = users(target);
        copy.partition(0).own();
        long rows = copy.partition(0).size();

        users.clear();
        transfer.await(WAIT);

        assertThat(copy.partition(0).size()).isEqualTo(rows).isPositive();
        assertThat(copy.partition(1).size()).isZero();
    }

    @Test
    void aDroppedCopyIsNeitherABackupNorHandedOff() {
        Table<Long, String> users = load(source, 2, 100);
        Transfer transfer = run(pull().follow(true));
        server.awaitBackup(USERS, 0, 0, WAIT).join();

        users(target).partition(0).drop();
        users.clear();
        transfer.await(WAIT);
        transfer.await(WAIT); // This one's mark follows the release.

        assertThat(server.awaitBackup(USERS, 0, 0, Duration.ofMillis(100))).failsWithin(WAIT);
        assertThatThrownBy(() -> transfer.handoff(WAIT)).hasMessageContaining("Partitions {0} are not owned");
        assertThat(states(users)).containsExactly(OWNING, RENTING);
    }

    @Test
    void aBackupCanBeFollowedInTurn() {
        Table<Long, String> users = load(source, 2, 1000);
        Transfer first = run(pull().follow(true));
        Store third = newStore(Store.builder());
        SupplyServer relay = closeLater(SupplyServer.builder(target).start());
        Transfer second = run(Transfer.builder(third, relay.address(), USERS).follow(true));

        users.clear();
        users.put(1L, "passed on");
        first.await(WAIT);
        second.await(WAIT);

        assertSame(users, users(third));
    }

    @Test
    void aDemanderThatFallsBehindStartsOverAndNeverStallsWriters() {
        Table<Long, String> users = load(source, 2, 1000);
        SupplyServer tight =
                closeLater(SupplyServer.builder(source).maxBacklogBytes(1 << 20).start());
        Transfer transfer = run(Transfer.builder(target, tight.address(), USERS).follow(true));
        transfer.maxBytesPerSecond(1);
        transfer.await(WAIT);

        for (long key = 0; key < 100; key++) {
            users.put(key, "x".repeat(100_000));
        }
        waitUntil(() -> transfer.progress().restarts() > 0);
        transfer.maxBytesPerSecond(Long.MAX_VALUE);
        transfer.await(WAIT);

        assertSame(users, users(target));
    }
}
