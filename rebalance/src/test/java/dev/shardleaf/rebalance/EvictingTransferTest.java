package dev.shardleaf.rebalance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.Codecs;
import dev.shardleaf.IndexKind;
import dev.shardleaf.PartitionStateException;
import dev.shardleaf.SnapshotTooOldException;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Transfers of a table whose source evicts meanwhile. */
class EvictingTransferTest extends TwoNodes {
    private static final int CAP = 512 << 10;
    private static final int ROWS_THAT_OVERFLOW = CAP / 100;

    private final Store small = newStore(Store.builder().maxMemory(CAP));
    private final SupplyServer supplier = closeLater(SupplyServer.builder(small).start());

    private static Table<Long, String> cache(Store store, String name, IndexKind index) {
        TableOptions options =
                TableOptions.defaults().evictWhenFull(true).index(index).partitions(2);
        return store.table(name, Codecs.LONG, Codecs.STRING, options);
    }

    private Transfer.Builder follow() {
        return Transfer.builder(target, supplier.address(), USERS).follow(true);
    }

    private static void fill(Table<Long, String> table, long from, long to) {
        LongStream.range(from, to).forEach(key -> table.put(key, valueOf(key)));
    }

    @ParameterizedTest
    @EnumSource(IndexKind.class)
    void aHandoffMakesUpForTheHostsRowsThatTheSourceEvicted(IndexKind index) {
        Table<Long, String> cache = cache(small, USERS, index);
        fill(cache, 0, 2_000);
        Transfer transfer = start(follow().maxBytesPerSecond(1));
        Table<Long, String> copy = users(target);
        List<Long> early = new ArrayList<>();
        List<Long> late = new ArrayList<>();
        LongStream.range(1_000, 3_000).forEach(key -> (key % 2 == 0 ? early : late).add(key));

        fill(cache, 1_000, 3_000);
        early.forEach(key -> writeToCopy(copy, key));
        fill(cache, 3_000, 3_000 + ROWS_THAT_OVERFLOW / 2);
        late.forEach(key -> writeToCopy(copy, key)); // Some reach the copy after their eviction has.
        transfer.maxBytesPerSecond(Long.MAX_VALUE);
        transfer.await(WAIT);
        fill(cache, -1_000, 0);
        transfer.await(WAIT);
        assertThat(copy.size()).isGreaterThan(cache.size());

        transfer.handoff(WAIT);

        assertHandedOff(cache, copy);
    }

    @Test
    void aHandoffStillFindsAWriteThatTheCopyWasNotSent() {
        Table<Long, String> cache = cache(small, USERS, IndexKind.TREE);
        fill(cache, 0, 2_000);
        Transfer transfer = start(follow().maxBytesPerSecond(1));
        Table<Long, String> copy = users(target);
        LongStream.range(0, 2_000).forEach(key -> writeToCopy(copy, key));
        transfer.maxBytesPerSecond(Long.MAX_VALUE);
        fill(cache, 2_000, ROWS_THAT_OVERFLOW);
        LongStream.range(0, 20).forEach(key -> cache.put(key, "only at the source"));

        assertThatThrownBy(() -> transfer.handoff(WAIT)).hasMessageContaining("was not handed off");

        LongStream.range(0, 20).forEach(key -> copy.put(key, "only at the source"));
        transfer.handoff(WAIT);
        assertHandedOff(cache, copy);
    }

    @ParameterizedTest
    @EnumSource(IndexKind.class)
    void aFollowerOfRacingWritersEndsWithTheSameRows(IndexKind index) {
        Table<Long, String> cache = cache(small, USERS, index);
        fill(cache, 0, ROWS_THAT_OVERFLOW);
        fill(cache(small, "neighbour", index), 0, 500);
        Transfer transfer = start(follow());
        Table<Long, String> copy = users(target);
        IntStream.range(0, 2)
                .mapToObj(writer -> CompletableFuture.runAsync(
                        () -> writeToBoth(cache, copy, writer), task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);

        transfer.handoff(WAIT);

        assertHandedOff(cache, copy);
    }

    /** Each writer has its own keys, so that the two nodes get those in one order. */
    private void writeToBoth(Table<Long, String> cache, Table<Long, String> copy, int writer) {
        var random = new SplittableRandom(writer);
        for (int step = 0; step < 400; step++) {
            long key = 2 * random.nextLong(ROWS_THAT_OVERFLOW) + writer;
            String value = "v".repeat((int) Math.pow(20_000, random.nextDouble()));
            switch (random.nextInt(8)) {
                case 0 -> transact(cache, key);
                case 1 -> users(small).invoke(key, (unused, old) -> value);
                default -> cache.put(key, value);
            }
            String written = cache.get(key);
            if (written != null) {
                writeToCopy(copy, key, written);
            }
        }
    }

    private void transact(Table<Long, String> cache, long key) {
        try {
            small.transact(transaction -> transaction.put(cache, key, "short"));
        } catch (SnapshotTooOldException e) {
            // The other writer has used up the room that was freed for it.
        }
    }

    @Test
    void aTransferIntoAFullStoreEvictsItsRows() {
        Table<Long, String> neighbour = cache(small, "neighbour", IndexKind.HASH);
        fill(neighbour, 0, ROWS_THAT_OVERFLOW);
        Table<Long, String> users = load(source, 4, ROWS_THAT_OVERFLOW / 2);

        run(Transfer.builder(small, server.address(), USERS));

        assertSame(users, users(small));
        assertThat(neighbour.size()).isPositive();
    }

    private static void writeToCopy(Table<Long, String> copy, long key) {
        writeToCopy(copy, key, valueOf(key));
    }

    private static void writeToCopy(Table<Long, String> copy, long key, String value) {
        try {
            copy.put(key, value);
        } catch (PartitionStateException e) {
            // The copy is complete, and the supply brings this key.
        }
    }
}
