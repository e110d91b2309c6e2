package dev.shardleaf.rebalance;

import static dev.shardleaf.PartitionState.EVICTED;
import static dev.shardleaf.PartitionState.MOVING;
import static dev.shardleaf.PartitionState.OWNING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.Codecs;
import dev.shardleaf.PartitionStateException;
import dev.shardleaf.Store;
import dev.shardleaf.StoreFullException;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.rebalance.internal.demand.DemanderSettings;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Transfers that copy and then end. */
class CopyTest extends TwoNodes {
    @Test
    void copiesEveryPartitionAndLeavesTheSourceOwning() {
        Table<Long, String> users = load(source, 64, 50_000);

        TransferProgress progress = run(pull()).progress();

        assertThat(contents(users(target))).isEqualTo(contents(users));
        assertSame(users, users(target));
        assertThat(users(target).options()).isEqualTo(users.options());
        assertThat(states(users(target))).containsOnly(OWNING);
        assertThat(states(users)).containsOnly(OWNING);
        assertThat(progress.rows()).isEqualTo(50_000);
        assertThat(progress.payloadBytes()).isEqualTo(50_000 * 108);
        assertThat(progress.partitionsDone()).isEqualTo(64);
        assertThat(progress.rowsRolledBack()).isZero();
        assertThat(progress.timeLeft()).contains(Duration.ZERO);
    }

    @Test
    void metadataTravelsAndMustMatch() {
        TableOptions described = TableOptions.defaults().metadata("id,naïve");
        source.table(USERS, Codecs.LONG, Codecs.STRING, described);
        run(pull());
        assertThat(users(target).options().metadata()).isEqualTo("id,naïve");
        assertThatThrownBy(() -> target.table(USERS, Codecs.LONG, Codecs.STRING, described.metadata("id")))
                .hasMessageContaining("the metadata id,naïve, not id");

        Store other = newStore(Store.builder());
        other.table(USERS, Codecs.LONG, Codecs.STRING, described.metadata("id"));
        assertThatThrownBy(() -> run(Transfer.builder(other, server.address(), USERS)))
                .hasMessageContaining("other metadata");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 7})
    void smallBatchesMakeTheSameCopy(int maxBatchRows) {
        Table<Long, String> users = load(source, 2, 20_000);
        startInBatchesOf(maxBatchRows, pull()).await(WAIT);
        assertSame(users, users(target));
    }

    @ParameterizedTest
    @CsvSource({"1, 1", "7, 5"}) // The 500th row is the third of its seven.
    void aFailureRollsBackOnlyTheRestOfItsBatch(int maxBatchRows, int rolledBack) {
        load(source, 1, 1000);
        int[] seen = {0};
        Transfer transfer = startInBatchesOf(maxBatchRows, pull().entryInitializer(row -> {
            if (++seen[0] == 500) {
                throw new IllegalStateException("no");
            }
            return true;
        }));

        assertThatThrownBy(() -> transfer.await(WAIT)).isInstanceOf(TransferException.class);
        assertThat(transfer.progress().rowsRolledBack()).isEqualTo(rolledBack);
    }

    private Transfer startInBatchesOf(int maxBatchRows, Transfer.Builder builder) {
        System.setProperty(DemanderSettings.MAX_BATCH_ROWS_PROPERTY, Integer.toString(maxBatchRows));
        try {
            return start(builder);
        } finally {
            System.clearProperty(DemanderSettings.MAX_BATCH_ROWS_PROPERTY);
        }
    }

    @Test
    void copiesAnEmptyTableOfManyPartitions() {
        load(source, 10_000, 0);
        run(pull());
        assertThat(states(users(target))).hasSize(10_000).containsOnly(OWNING);
    }

    @Test
    void emptyPartitionsThatTakeMoreThanAFrameToDescribeGoInSeveral() {
        String[] names = IntStream.range(0, 50).mapToObj(i -> "table" + i).toArray(String[]::new);
        for (String name : names) {
            source.table(
                    name, Codecs.LONG, Codecs.STRING, TableOptions.defaults().partitions(200));
        }
        run(Transfer.builder(target, server.address(), names));
        assertThat(names)
                .allSatisfy(name -> assertThat(states(target.table(name, Codecs.LONG, Codecs.STRING)))
                        .containsOnly(OWNING));
    }

    @Test
    void copiesRowsOfEverySizeIntoOtherPages() {
        Table<byte[], byte[]> blobs = source.table(USERS, Codecs.BYTES, Codecs.BYTES);
        SplittableRandom random = new SplittableRandom(1);
        int[] sizes = {0, 1, 65_535, 65_536, 16 << 20, 3, 524_100, 524_288, 300_000, 300_000, 9 << 20, 0};
        for (int i = 0; i < sizes.length; i++) {
            byte[] value = new byte[sizes[i]];
            random.nextBytes(value);
            blobs.put(new byte[i * 90], value);
        }
        Store largePages = newStore(Store.builder().pageSize(32 << 10));

        run(Transfer.builder(largePages, server.address(), USERS));

        assertSame(blobs, largePages.table(USERS, Codecs.BYTES, Codecs.BYTES));
    }

    @Test
    void severalSuppliersAndDemandersWorkAtOnce() {
        Table<Long, String> users = load(source, 4, 40_000);
        Store secondSource = newStore(Store.builder());
        Store secondTarget = newStore(Store.builder());
        load(secondSource, 4, 40_000);
        SupplyServer secondServer =
                closeLater(SupplyServer.builder(secondSource).start());

        Transfer low = start(pull().partitions(0, 1));
        Transfer high =
                start(Transfer.builder(target, secondServer.address(), USERS).partitions(2));
        run(Transfer.builder(secondTarget, server.address(), USERS));
        low.await(WAIT);
        high.await(WAIT);

        assertSame(users, users(secondTarget));
        assertThat(states(users(target))).containsExactly(OWNING, OWNING, OWNING, EVICTED);
        assertThat(users(target).size()).isEqualTo(40_000 - users.partition(3).size());
    }

    @Test
    void localWritesBeatTheSupplyAndReadsAreRefused() {
        Map<Long, String> expected = contents(load(source, 4, 20_000));
        Transfer transfer = start(pull().maxBytesPerSecond(1));
        Table<Long, String> copy = users(target);

        assertThat(states(copy)).containsOnly(MOVING);
        assertThatThrownBy(() -> copy.get(1L))
                .isInstanceOf(PartitionStateException.class)
                .hasMessageContaining("MOVING");
        for (long key = 0; key < 10_000; key++) {
            copy.remove(key);
            expected.remove(key);
        }
        copy.put(15_000L, "local");
        expected.put(15_000L, "local");
        transfer.maxBytesPerSecond(Long.MAX_VALUE);
        transfer.await(WAIT);

        assertThat(contents(copy)).isEqualTo(expected);
        assertThat(transfer.progress().rowsRolledBack()).isEqualTo(10_001);
    }

    @Test
    void aRowThatTheHostRefusesIsRolledBack() {
        Table<Long, String> users = load(source, 2, 1000);

        Transfer transfer = run(pull().entryInitializer(row -> row.table().equals(USERS)
                && row.partition() == users.partitionOf(Codecs.LONG.decode(row.key(), 0, 8))
                && !new String(row.value(), StandardCharsets.UTF_8).startsWith("7")));

        assertThat(contents(users(target)).values()).hasSize(889).noneMatch(value -> value.startsWith("7"));
        assertThat(transfer.progress().rowsRolledBack()).isEqualTo(111);
    }

    @Test
    void anInitializerThatThrowsFailsTheTransferAndLeaksNothing() {
        load(source, 1, 1000);
        RuntimeException thrown = new RuntimeException("no");
        int[] seen = {0};
        Transfer transfer = start(pull().entryInitializer(row -> {
            if (++seen[0] == 500) {
                throw thrown;
            }
            return true;
        }));

        assertThatThrownBy(() -> transfer.await(WAIT))
                .isInstanceOf(TransferException.class)
                .cause()
                .isSameAs(thrown);
        assertThat(transfer.progress().rowsRolledBack()).isEqualTo(501);
        assertThat(states(users(target))).containsOnly(EVICTED);
        assertThat(target.stats().usedBytes()).isZero();
    }

    @Test
    void aCheckedExceptionFromAnInitializerIsNotTakenForACut() {
        load(source, 1, 1000);
        IOException thrown = new IOException("no");
        Transfer transfer = start(pull().entryInitializer(row -> throwUndeclared(thrown)));

        assertThatThrownBy(() -> transfer.await(WAIT))
                .isInstanceOf(TransferException.class)
                .cause()
                .isSameAs(thrown);
        assertThat(transfer.progress().resumes()).isZero();
    }

    /** As Kotlin or Scala would. */
    @SuppressWarnings("unchecked")
    private static <E extends Exception> boolean throwUndeclared(Exception thrown) throws E {
        throw (E) thrown;
    }

    @Test
    void droppingOneTableDuringTheStartLeavesTheOtherAsItWas() {
        load(source, "orders", 2, 10);
        load(source, 2, 10);
        Table<Long, String> orders = load(target, "orders", 2, 100);
        Table<Long, String> users = load(target, 2, 100);
        long keyOfFirst =
                contents(users.partition(0).scan()).keySet().iterator().next();
        CompletableFuture<Void> pinned = new CompletableFuture<>();
        CompletableFuture<Void> dropped = new CompletableFuture<>();
        new Thread(() -> users.invoke(keyOfFirst, (key, old) -> {
                    pinned.complete(null);
                    dropped.join();
                    return old;
                }))
                .start();
        pinned.join();
        new Thread(() -> {
                    waitUntil(() -> orders.partition(0).state() == MOVING);
                    target.dropTable("orders");
                    dropped.complete(null);
                })
                .start();

        assertThatThrownBy(Transfer.builder(target, server.address(), "orders", USERS)
                        .replace(true)::start)
                .hasMessageContaining("was dropped");

        assertThat(states(users)).containsOnly(OWNING);
        assertThat(users.size()).isEqualTo(100);
    }

    @Test
    void aFullDemanderKeepsWhatIsComplete() {
        Table<Long, String> users = load(source, 8, 50_000);
        Store small = newStore(Store.builder().maxMemory(3 << 20));
        Transfer transfer = start(Transfer.builder(small, server.address(), USERS));

        assertThatThrownBy(() -> transfer.await(WAIT)).hasCauseInstanceOf(StoreFullException.class);
        assertThat(states(users(small))).startsWith(OWNING).endsWith(EVICTED).doesNotContain(MOVING);
        assertThat(users(small).partition(0).digest())
                .isEqualTo(users.partition(0).digest());
    }

    @Test
    void aThrottledTransferShowsProgressAndCanBeCancelled() {
        load(source, 1, 50_000);
        Transfer transfer = start(pull().maxBytesPerSecond(100_000));
        waitUntil(() -> transfer.progress().rows() > 100);

        TransferProgress progress = transfer.progress();
        assertThat(progress.payloadBytes()).isLessThan(100 * (progress.elapsed().toMillis() + 500));
        assertThat(progress.expectedRows()).isEqualTo(50_000);
        assertThat(progress.timeLeft().orElseThrow()).isGreaterThan(Duration.ofSeconds(10));
        assertThat(transfer.tryAwait(Duration.ZERO)).isFalse();
        assertThatThrownBy(() -> transfer.await(Duration.ofMillis(1))).hasMessageContaining("0 of 1 partitions");

        transfer.close();
        assertThat(states(users(target))).containsOnly(EVICTED);
        assertThat(target.stats().usedBytes()).isZero();
        assertThat(transfer.completion()).isCompletedExceptionally();
        assertThatThrownBy(() -> transfer.await(WAIT)).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void rowsInTheWayAreRefusedAndNothingChanges() {
        load(source, 4, 100);
        Table<Long, String> old = load(target, 4, 1);

        assertThatThrownBy(() -> pull().start())
                .isInstanceOf(TransferException.class)
                .hasMessageContainingAll("holds 1 rows", "replace");
        assertThat(states(old)).containsOnly(OWNING);
        assertThat(old.size()).isOne();
    }

    @Test
    void replaceMakesAnExactCopyAndSendsOnlyWhatDiffers() {
        Table<Long, String> users = load(source, 8, 30_000);
        Table<Long, String> old = load(target, 8, 30_000);
        old.put(5L, "differs");
        long stray = 30_000;
        while (old.partitionOf(stray) == old.partitionOf(5L)) {
            stray++;
        }
        old.put(stray, "only here");

        Transfer transfer = run(pull().replace(true));

        assertSame(users, old);
        assertThat(transfer.progress().rows()).isZero();
        assertThat(transfer.progress().changes()).isEqualTo(2);
    }

    @Test
    void anUnfinishedReplaceGivesTheOldRowsBackWithLocalWrites() {
        load(source, 1, 50_000);
        Table<Long, String> old = target.table(USERS, Codecs.LONG, Codecs.STRING, TableOptions.defaults());
        old.putAll(Map.of(-1L, "kept", -2L, "removed", -3L, "changed"));
        Transfer transfer = start(pull().replace(true).maxBytesPerSecond(100_000));
        waitUntil(() -> transfer.progress().rows() > 0);
        old.remove(-2L);
        old.put(-3L, "local");

        transfer.close();

        assertThat(states(old)).containsOnly(OWNING);
        assertThat(contents(old)).isEqualTo(Map.of(-1L, "kept", -3L, "local"));
    }

    @Test
    void aPartitionTakesOneTransferAtATime() {
        load(source, 2, 1000);
        start(pull().partitions(1).maxBytesPerSecond(1));

        assertThatThrownBy(() -> pull().start()).hasMessageContaining("another transfer");
        assertThat(states(users(target))).containsExactly(EVICTED, MOVING);
    }

    @Test
    void droppingEitherEndFailsTheTransfer() {
        Table<Long, String> users = load(source, 1, 50_000);
        Transfer first = start(pull().maxBytesPerSecond(100_000));
        users(target).partition(0).drop();
        assertThatThrownBy(() -> first.await(WAIT)).hasMessageContaining("dropped while it was being received");

        Transfer second = start(pull().maxBytesPerSecond(100_000));
        waitUntil(() -> second.progress().rows() > 0);
        users.partition(0).drop();
        assertThatThrownBy(() -> second.await(WAIT))
                .hasMessageContainingAll("On the supplier", "the partition was dropped");
        assertThat(states(users(target))).containsOnly(EVICTED);
    }

    @Test
    void closingEitherStoreFailsTheTransfer() {
        load(source, 1, 50_000);
        Store closedTarget = Store.builder().open();
        Transfer first =
                start(Transfer.builder(closedTarget, server.address(), USERS).maxBytesPerSecond(100_000));
        closedTarget.close();
        assertThatThrownBy(() -> first.await(WAIT)).hasMessageContaining("closed");

        Store closedSource = Store.builder().open();
        load(closedSource, 1, 50_000);
        SupplyServer orphan = closeLater(SupplyServer.builder(closedSource).start());
        Transfer second =
                start(Transfer.builder(target, orphan.address(), USERS).maxBytesPerSecond(100_000));
        closedSource.close();
        assertThatThrownBy(() -> second.await(WAIT)).hasMessageContaining("closed");
    }
}
