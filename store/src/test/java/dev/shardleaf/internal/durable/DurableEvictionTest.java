package dev.shardleaf.internal.durable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.shardleaf.Batch;
import dev.shardleaf.Change;
import dev.shardleaf.Codecs;
import dev.shardleaf.DiskFullException;
import dev.shardleaf.Durability;
import dev.shardleaf.IndexKind;
import dev.shardleaf.Partition;
import dev.shardleaf.Snapshot;
import dev.shardleaf.Store;
import dev.shardleaf.Subscription;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.TestClock;
import dev.shardleaf.internal.LocalStore;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Eviction in a store with a directory. */
class DurableEvictionTest {
    private static final int CAP = 128 << 10;
    private static final int PARTITIONS = 2;

    /** A disk after a power cut, and the positions that had been acknowledged by then. */
    private record Crash(FakeDisk disk, List<Long> acknowledged) {}

    private final TestClock clock = new TestClock();
    private final FakeDisk disk = new FakeDisk();

    private static FakeStore open(FakeDisk disk) {
        return FakeStore.open(disk, FakeStore.DIRECTORY, Durability.SYNCED, CAP);
    }

    private Table<Long, String> cache(FakeStore opened, IndexKind index) {
        LocalStore.catalogOf(clock.adopt(opened.store())).startEvicting();
        TableOptions options =
                TableOptions.defaults().evictWhenFull(true).index(index).partitions(PARTITIONS);
        return opened.store().table("t", Codecs.LONG, Codecs.STRING, options);
    }

    @ParameterizedTest
    @EnumSource(IndexKind.class)
    void aCrashLeavesEachPartitionAsItWasAfterOneOfItsChanges(IndexKind index) {
        var random = new SplittableRandom(1);
        List<Change<Long, String>> changes = new ArrayList<>();
        List<Crash> crashes = new ArrayList<>();
        Long[] acknowledged = {0L, 0L};
        try (FakeStore opened = open(disk)) {
            Table<Long, String> cache = cache(opened, index);
            try (Subscription subscription = cache.listen(changes::add)) {
                disk.observer =
                        (operation, file) -> crashes.add(new Crash(disk.afterPowerCut(random), List.of(acknowledged)));
                for (int step = 0; step < (Boolean.getBoolean("shardleaf.long") ? 200 : 11); step++) {
                    write(opened.store(), cache, step, random);
                    Arrays.setAll(
                            acknowledged, number -> cache.partition(number).position());
                }
            }
        }
        assertThat(changes).extracting(Change::cause).contains(Change.Cause.EVICTED, Change.Cause.EXPIRED);
        crashes.forEach(crash -> check(crash, changes));
    }

    @Test
    void aFullDiskRefusesAWriteThatMustEvictButNotASnapshot() {
        try (FakeStore opened = open(disk)) {
            Table<Long, String> cache = cache(opened, IndexKind.TREE);
            cache.putAll(FakeStore.rows(0, 1_000, 200));
            disk.capacity = 0;
            assertThatThrownBy(() -> LongStream.range(0, 99_999).forEach(key -> cache.put(key, "v".repeat(200))))
                    .isInstanceOf(DiskFullException.class);

            try (Snapshot snapshot = opened.store().snapshot()) {
                assertThat(FakeStore.rowsOf(snapshot.scan(cache))).isEqualTo(opened.rows());
            }
            opened.store().verify();
            disk.capacity = Long.MAX_VALUE;
        }
    }

    private void write(Store store, Table<Long, String> cache, int step, SplittableRandom random) {
        if (step % 5 == 4) {
            clock.advance(Duration.ofDays(1));
            store.removeExpired();
        }
        List<Long> keys = random.longs(40, 0, 1_000).distinct().boxed().toList();
        switch (step % 3) {
            case 0 -> cache.invokeAll(keys, (key, old) -> step + "c".repeat(random.nextInt(2_000)));
            case 1 -> {
                Batch<Long, String> batch = cache.newBatch();
                Instant deadline = clock.instant().plus(Duration.ofDays(1));
                keys.forEach(key -> batch.put(key, step + "b".repeat(random.nextInt(2_000)), deadline));
                cache.write(batch);
            }
            default -> cache.put(keys.get(0), "p".repeat(CAP / 3));
        }
    }

    private static void check(Crash crash, List<Change<Long, String>> changes) {
        try (FakeStore reopened = open(crash.disk())) {
            LocalStore.catalogOf(reopened.store()).expiry().useClock(new TestClock());
            for (int number = 0; number < PARTITIONS; number++) {
                Partition<Long, String> partition = reopened.table().partition(number);
                int wanted = number;
                Map<Long, String> expected = new HashMap<>();
                changes.stream()
                        .filter(change -> change.partition() == wanted)
                        .limit(partition.position())
                        .forEach(change -> expected.compute(change.key(), (key, old) -> change.value()));
                assertThat(partition.position())
                        .isGreaterThanOrEqualTo(crash.acknowledged().get(number));
                assertTrue(expected.equals(FakeStore.rowsOf(partition.scan())));
            }
            reopened.store().verify();
        }
    }
}
