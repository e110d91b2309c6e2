package dev.shardleaf.rebalance;

import static dev.shardleaf.PartitionState.BACKUP;
import static dev.shardleaf.PartitionState.EVICTED;
import static dev.shardleaf.PartitionState.OWNING;
import static dev.shardleaf.PartitionState.RENTING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.Durability;
import dev.shardleaf.PartitionState;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Transfers between stores in directories. The stores sync only when they must, and a copy of their files stands for
 * what a killed process would leave.
 */
@Tag("slow")
class DurableTransferTest extends TwoNodes {
    @TempDir
    Path parent;

    private int crashes;

    private Store open(String name, Durability durability) {
        return newStore(Store.builder()
                .directory(parent.resolve(name))
                .durability(durability)
                .syncInterval(Duration.ofHours(1)));
    }

    private Table<Long, String> afterCrash(String name) {
        Path copy = parent.resolve("crash-" + ++crashes);
        try (Stream<Path> files = Files.list(parent.resolve(name))) {
            Files.createDirectory(copy);
            for (Path file : files.toList()) {
                copyIfThere(file, copy.resolve(file.getFileName()));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return users(newStore(Store.builder().directory(copy)));
    }

    private static void copyIfThere(Path from, Path to) throws IOException {
        try {
            Files.copy(from, to);
        } catch (java.nio.file.NoSuchFileException e) {
            // The store has just deleted a file that it no longer needs.
        }
    }

    @Test
    void aCopyBypassesTheLogAndIsDurableOnceOwned() {
        Table<Long, String> users = load(source, 4, 10_000);
        Store durable = open("b", Durability.BACKGROUND);
        run(Transfer.builder(durable, server.address(), USERS));

        assertThat(durable.stats().logBytes()).isLessThan(2_000);
        assertThat(durable.stats().diskBytes()).isBetween(1_080_000L, 1_150_000L);
        Table<Long, String> recovered = afterCrash("b");
        assertThat(states(recovered)).containsOnly(OWNING);
        assertSame(users, recovered);
    }

    @Test
    void manyPartitionsShareAFewSyncs() {
        Table<Long, String> users = load(source, 256, 5_000);
        Store durable = open("b", Durability.SYNCED);
        long before = durable.stats().syncs();
        run(Transfer.builder(durable, server.address(), USERS));

        assertThat(durable.stats().syncs() - before).isLessThan(50);
        assertSame(users, afterCrash("b"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCopyThatWaitsForOthersKeepsWhatIsWrittenMeanwhile(boolean follow) {
        Table<Long, String> users = load(source, 8, 800);
        Store durable = open("b", Durability.SYNCED);
        Semaphore reachedLast = new Semaphore(0);
        CompletableFuture<Void> written = new CompletableFuture<>();
        Transfer transfer = start(Transfer.builder(durable, server.address(), USERS)
                .follow(follow)
                .entryInitializer(row -> {
                    if (row.partition() == 7) {
                        reachedLast.release();
                        written.join();
                    }
                    return true;
                }));
        try {
            reachedLast.acquireUninterruptibly();
            for (long key = 700; key < 1_000; key++) {
                boolean isHosts = key % 2 == 0;
                if (users.partitionOf(key) < 7 && (isHosts || follow)) {
                    users.put(key, "late");
                    if (isHosts) {
                        users(durable).put(key, "late");
                    }
                }
            }
        } finally {
            written.complete(null);
        }
        transfer.await(WAIT);

        Table<Long, String> recovered = afterCrash("b");
        assertThat(states(recovered)).containsOnly(follow ? BACKUP : OWNING);
        assertThat(contents(recovered)).isEqualTo(contents(users));
    }

    @Test
    void aWholeCopyDoesNotWaitLongForASlowOne() {
        Table<Long, String> users = load(source, 2, 0);
        for (long key = 0; key < 200; key++) {
            users.put(key, users.partitionOf(key) == 0 ? "small" : "-".repeat(50_000));
        }
        Store durable = open("b", Durability.BACKGROUND);
        Transfer transfer =
                start(Transfer.builder(durable, server.address(), USERS).maxBytesPerSecond(500_000));
        waitUntil(() -> transfer.progress().partitionsDone() == 1);
        assertThat(states(afterCrash("b"))).containsExactly(OWNING, EVICTED);
        transfer.close();

        Table<Long, String> recovered = afterCrash("b");
        assertThat(states(recovered)).containsExactly(OWNING, EVICTED);
        assertThat(recovered.partition(0).digest()).isEqualTo(users.partition(0).digest());
    }

    @ParameterizedTest(name = "follow {0}, resumes {1}")
    @CsvSource({"false, false", "false, true", "true, false", "true, true"})
    void aWholeCopyBecomesCompleteWhenItsConnectionIsCut(boolean follow, boolean resumes) throws IOException {
        Table<Long, String> users = load(source, 3, 10_500); // A frame for each partition.
        Store durable = open("b", Durability.SYNCED);
        Relay cutsSecondFrame = closeLater(new Relay(server.address(), Relay.Fault.CUT, 600_000));
        SupplyServer next =
                resumes ? server : closeLater(SupplyServer.builder(source).start());
        AtomicInteger dials = new AtomicInteger();
        CompletableFuture<Void> redialed = new CompletableFuture<>();
        CompletableFuture<Void> inspected = new CompletableFuture<>();
        Connector connector = () -> {
            if (dials.incrementAndGet() == 1) {
                return SocketChannel.open(cutsSecondFrame.address());
            }
            redialed.complete(null);
            inspected.join();
            return SocketChannel.open(next.address());
        };
        PartitionState complete = follow ? BACKUP : OWNING;
        Transfer transfer = start(Transfer.builder(durable, connector, USERS).follow(follow));
        try {
            waitUntil(redialed::isDone);
            assertThat(states(afterCrash("b"))).containsExactly(complete, EVICTED, EVICTED);
        } finally {
            inspected.complete(null);
        }
        transfer.await(WAIT);

        TransferProgress progress = transfer.progress();
        assertThat(progress.resumes()).isEqualTo(resumes ? 1 : 0);
        assertThat(progress.restarts()).isEqualTo(resumes ? 0 : 1);
        assertThat(progress.partitionsDone()).isEqualTo(3);
        assertThat(progress.rows()).as("rows, none of them twice").isEqualTo(10_500);
        Table<Long, String> recovered = afterCrash("b");
        assertThat(states(recovered)).containsOnly(complete);
        assertSame(users, recovered);
    }

    @Test
    void aHalfReceivedPartitionComesBackEvictedOrWithItsOldRows() {
        load(source, 1, 50_000);
        for (int oldRows : new int[] {0, 10}) {
            Store durable = open("b" + oldRows, Durability.BACKGROUND);
            Table<Long, String> copy = load(durable, 1, oldRows);
            Map<Long, String> old = contents(copy);
            try (Transfer transfer = Transfer.builder(durable, server.address(), USERS)
                    .replace(true)
                    .maxBytesPerSecond(100_000)
                    .start()) {
                waitUntil(() -> copy.partition(0).size() > 10);
                durable.checkpoint();
                Table<Long, String> recovered = afterCrash("b" + oldRows);
                assertThat(transfer.completion()).isNotDone();
                assertThat(states(recovered)).containsOnly(oldRows == 0 ? EVICTED : OWNING);
                assertThat(contents(recovered)).isEqualTo(old);
            }
        }
    }

    @Test
    void aFollowerReportsOnlyWhatItsModeKeeps() {
        Table<Long, String> users = load(source, 2, 1_000);
        Store durable = open("b", Durability.WRITTEN);
        Transfer transfer =
                run(Transfer.builder(durable, server.address(), USERS).follow(true));
        List<Runnable> writes =
                List.of(() -> users.putAll(Map.of(1L, "a", 2L, "b", 3L, "c")), users::clear, () -> users.append("d"));
        for (Runnable write : writes) {
            write.run();
            transfer.await(WAIT);
            Table<Long, String> recovered = afterCrash("b");
            assertThat(states(recovered)).containsOnly(BACKUP);
            assertSame(users, recovered);
        }
    }

    @Test
    void bothSidesOfAHandoffKeepTheirStates() {
        Store supplier = open("a", Durability.BACKGROUND);
        Table<Long, String> users = load(supplier, 3, 1_000);
        long id = users.append("generated");
        users.remove(id);
        SupplyServer durableServer = closeLater(SupplyServer.builder(supplier).start());
        start(Transfer.builder(open("b", Durability.BACKGROUND), durableServer.address(), USERS)
                        .follow(true))
                .handoff(WAIT);

        Table<Long, String> sealed = afterCrash("a");
        Table<Long, String> owned = afterCrash("b");
        assertThat(states(sealed)).containsOnly(RENTING);
        assertThat(states(owned)).containsOnly(OWNING);
        assertHandedOff(sealed, owned);
        assertThat(owned.append("next")).isGreaterThan(id);
    }
}
