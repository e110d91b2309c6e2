package dev.shardleaf.rebalance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.Codecs;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A table's changed options reach its copies. */
@Timeout(30)
class OptionsTransferTest {
    private static final Duration WAIT = Duration.ofSeconds(20);
    private static final Duration HOUR = Duration.ofHours(1);

    private final AtomicReference<Instant> now = new AtomicReference<>(Instant.parse("2030-01-01T00:00:00Z"));
    private final Store a = Store.builder().maxMemory(8 << 20).clock(now::get).open();
    private final Store b = Store.builder().maxMemory(8 << 20).clock(now::get).open();
    private final Table<Long, byte[]> source =
            a.table("t", Codecs.LONG, Codecs.BYTES, TableOptions.defaults().partitions(4));
    private final Table<Long, byte[]> copy = b.table(
            "t",
            Codecs.LONG,
            Codecs.BYTES,
            TableOptions.defaults().partitions(4).startOwning(false));
    private final SupplyServer server =
            SupplyServer.builder(a).token("a secret of this test").start();

    @AfterEach
    void verifyAndClose() {
        server.close();
        for (Store store : List.of(a, b)) {
            store.verify();
            store.close();
        }
    }

    @Test
    void aFollowerTakesTheChangesFromBeforeAndAfterItBegan() {
        source.changeOptions(options -> options.timeToLive(HOUR));
        try (Transfer transfer = follow()) {
            assertThat(copy.options().timeToLive()).contains(HOUR);

            source.changeOptions(
                    options -> options.withoutExpiry().evictWhenFull(true).maxMemory(256 << 10));
            while (!copy.options().evictWhenFull()) {
                LockSupport.parkNanos(1_000_000);
            }
            LongStream.range(0, 10_000).forEach(key -> source.put(key, new byte[100]));
            transfer.handoff(WAIT);
        }
        assertThat(copy.options()).isEqualTo(source.options().startOwning(false));
        assertThat(copy.size()).isEqualTo(source.size());
        LongStream.range(10_000, 20_000).forEach(key -> copy.put(key, new byte[100]));
        assertThat(copy.stats().usedBytes()).isLessThanOrEqualTo(256 << 10);
    }

    @Test
    void theLaterChangeWins() {
        source.changeOptions(options -> options.timeToLive(HOUR));
        now.set(now.get().plusSeconds(1));
        copy.changeOptions(options -> options.expireAfterAccess(HOUR));
        follow().close();
        assertThat(copy.options().expireAfterAccess()).contains(HOUR);
    }

    @Test
    void theOwnersReadsKeepABackupsRowAliveAndTheBackupsDoNot() {
        source.changeOptions(options -> options.expireAfterAccess(HOUR));
        source.putAll(Map.of(1L, new byte[1], 2L, new byte[1]));
        try (Transfer transfer = follow()) {
            now.set(now.get().plus(HOUR));
            assertThat(source.get(1L)).isNotNull();
            assertThat(copy.get(2L)).isNotNull();
            int partition = source.partitionOf(1L);
            server.awaitBackup("t", partition, source.partition(partition).position(), WAIT)
                    .join();
            now.set(now.get().plus(HOUR));
            assertThat(copy.asMap().keySet()).containsExactly(1L);
        }
    }

    @Test
    void replicatorsPassAChangeToEveryNodeAndEachKeepsWhatItOwnsWithinTheBound() {
        TableOptions cache = TableOptions.defaults().partitions(8).evictWhenFull(true);
        List<Table<Long, byte[]>> tables = Stream.of(a, b)
                .map(store -> store.table("cache", Codecs.LONG, Codecs.BYTES, cache))
                .toList();
        try (Replicator first = replicator(a);
                Replicator second = replicator(b)) {
            List<Replicator> nodes = List.of(first, second);
            nodes.forEach(node -> node.assign(Assignment.rendezvous(1, List.of(first.address(), second.address()), 2)));
            nodes.forEach(node -> node.settled().join());

            tables.get(1).changeOptions(options -> options.maxMemory(256 << 10));
            while (tables.get(0).options().maxMemory().isEmpty()) {
                LockSupport.parkNanos(1_000_000);
            }
            for (long key = 0; key < 20_000; key++) {
                tables.get(first.ownerOf(tables.get(0), key).orElseThrow().equals(first.address()) ? 0 : 1)
                        .put(key, new byte[100]);
            }
            IntStream.range(0, 8)
                    .forEach(number -> (first.ownerOf(number).orElseThrow().equals(first.address()) ? first : second)
                            .replicated(number)
                            .join());

            assertThat(tables.get(0).size()).isEqualTo(tables.get(1).size()).isBetween(1_000L, (512L << 10) / 100);
        }
    }

    private static Replicator replicator(Store store) {
        return Replicator.builder(store, "cache").token("a secret of this test").start();
    }

    private Transfer follow() {
        Transfer transfer = Transfer.builder(b, server.address(), "t")
                .token("a secret of this test")
                .follow(true)
                .start();
        transfer.await(WAIT);
        return transfer;
    }
}
