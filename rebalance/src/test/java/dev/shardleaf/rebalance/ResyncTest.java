package dev.shardleaf.rebalance;

import static dev.shardleaf.PartitionState.BACKUP;
import static dev.shardleaf.PartitionState.OWNING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.Codecs;
import dev.shardleaf.Cursor;
import dev.shardleaf.IndexKind;
import dev.shardleaf.Snapshot;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.Transaction;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A backup that has missed writes gets only those, and is readable meanwhile. */
class ResyncTest extends TwoNodes {
    private final AtomicLong traffic = new AtomicLong();

    private Transfer.Builder resync(String... tables) {
        Connector counting = () -> {
            SocketChannel socket =
                    SocketChannel.open(server.address()).setOption(StandardSocketOptions.TCP_NODELAY, true);
            return new ByteChannel() {
                @Override
                public int read(ByteBuffer bytes) throws IOException {
                    return count(socket.read(bytes));
                }

                @Override
                public int write(ByteBuffer bytes) throws IOException {
                    return count(socket.write(bytes));
                }

                @Override
                public boolean isOpen() {
                    return socket.isOpen();
                }

                @Override
                public void close() throws IOException {
                    socket.close();
                }
            };
        };
        traffic.set(0);
        return Transfer.builder(target, counting, tables).follow(true).replace(true);
    }

    private int count(int bytes) {
        traffic.addAndGet(Math.max(0, bytes));
        return bytes;
    }

    @ParameterizedTest
    @CsvSource({"TREE, 1", "TREE, 1024", "HASH, 1", "HASH, 256"})
    void scatteredPutsAndRemovalsCostLittleMoreThanTheirBytes(IndexKind index, int partitions) {
        TableOptions options = TableOptions.defaults().partitions(partitions).index(index);
        Table<Long, String> users = source.table(USERS, Codecs.LONG, Codecs.STRING, options);
        target.table(USERS, Codecs.LONG, Codecs.STRING, options);
        users.putAll(LongStream.range(0, 100_000).boxed().collect(Collectors.toMap(key -> key, TwoNodes::valueOf)));
        run(resync(USERS)).close();
        for (long key = 0; key < 100_000; key += 100) {
            if (key % 300 == 0) {
                users.remove(key);
            } else {
                users.put(key % 300 == 100 ? key : -key, valueOf(key + 1));
            }
        }

        TransferProgress progress = run(resync(USERS)).progress();

        assertThat(traffic.get()).isLessThan(10 * 1000 * 108);
        assertThat(progress.rows()).isLessThan(1000);
        assertSame(users, users(target));
    }

    @Test
    void aPatchIsOneChangeAcrossTablesWhileWritersGoOn() {
        Table<Long, String> users = load(source, 1, 30_000);
        Table<Long, String> orders = load(source, "orders", 1, 10);
        run(resync(USERS, "orders")).close();
        Table<Long, String> copiedOrders = target.table("orders", Codecs.LONG, Codecs.STRING);
        for (long key = 0; key < 500; key++) {
            putInBoth(users, orders, key);
        }

        Transfer transfer = start(resync(USERS, "orders"));
        for (long key = 500; !transfer.tryAwait(Duration.ZERO) && key < 700; key++) {
            putInBoth(users, orders, key);
            try (Snapshot snapshot = target.snapshot()) {
                assertThat(snapshot.get(users(target), key - 300))
                        .isEqualTo(
                                Objects.requireNonNullElse(snapshot.get(copiedOrders, key - 300), valueOf(key - 300)));
            }
        }
        transfer.await(WAIT);

        assertThat(transfer.progress().rows()).isZero();
        assertSame(users, users(target));
        assertSame(orders, copiedOrders);
    }

    private void putInBoth(Table<Long, String> users, Table<Long, String> orders, long key) {
        try (Transaction transaction = source.begin()) {
            transaction.put(users, key, "both");
            transaction.put(orders, key, "both");
            transaction.commit();
        }
    }

    @Test
    void aBackupThatDiffersMostlyIsCopiedAtNoExtraCostAndKeepsShowingItsOldRows() {
        Table<Long, String> users = load(source, 1, 20_000);
        users.put(-1L, "brief", Duration.ofMillis(1));
        run(resync(USERS)).close();
        long copyBytes = traffic.get();
        Map<Long, String> old = contents(users(target));
        users.invokeAll(old.keySet(), (key, value) -> value.replace('-', '+'));

        Transfer transfer = start(resync(USERS).maxBytesPerSecond(200_000));
        waitUntil(() -> transfer.progress().rows() > 0);

        assertThat(states(users(target))).containsOnly(BACKUP);
        assertThat(contents(users(target))).isEqualTo(old);
        assertThat(users(target).size()).isEqualTo(old.size());
        assertThatThrownBy(() -> users(target).put(1L, "no")).hasMessageContaining("is BACKUP");
        try (Cursor<Long, String> across = users(target).scan();
                Snapshot before = target.snapshot()) {
            assertThat(across.next()).isTrue();
            transfer.maxBytesPerSecond(Long.MAX_VALUE);
            transfer.await(WAIT);
            assertThat(contents(across)).hasSize(old.size() - 1);
            assertThat(before.get(users(target), 5L)).isEqualTo(old.get(5L));
        }
        assertThat(traffic.get()).isLessThan(copyBytes * 11 / 10);
        assertSame(users, users(target));
    }

    @Test
    void readersMissNoRowWhileABackupIsCopiedAgainAndAgain() {
        Table<Long, String> users = load(source, 1, 3000);
        run(resync(USERS)).close();
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Void> reader = CompletableFuture.runAsync(
                () -> {
                    while (!done.get()) {
                        assertThat(users(target).stream().count()).isEqualTo(3000);
                        assertThat(users(target).get(2999L)).isNotNull();
                    }
                },
                task -> new Thread(task).start());

        for (int round = 0; round < 30 && !reader.isDone(); round++) {
            load(source, 1, 3000);
            run(resync(USERS)).close();
        }

        done.set(true);
        reader.join();
        assertSame(users, users(target));
    }

    @Test
    void aBackupCanBePromotedWhileItIsCopiedAnew() {
        load(source, 1, 20_000);
        run(resync(USERS)).close();
        Map<Long, String> old = contents(users(target));
        users(source).invokeAll(old.keySet(), (key, value) -> value.replace('-', '+'));
        Transfer transfer = start(resync(USERS).maxBytesPerSecond(200_000));
        waitUntil(() -> transfer.progress().rows() > 0);

        users(target).partition(0).own();

        assertThat(states(users(target))).containsOnly(OWNING);
        assertThat(contents(users(target))).isEqualTo(old);
    }

    @Test
    void aDifferenceThatTheHistoriesDoNotShowIsFoundAllTheSame() {
        Table<Long, String> users = load(source, 1, 5000);
        run(pull().follow(true).entryInitializer(row -> row.key()[7] != 0)).close();
        assertThat(users(target).size()).isLessThan(users.size());

        run(resync(USERS));

        assertSame(users, users(target));
    }
}
