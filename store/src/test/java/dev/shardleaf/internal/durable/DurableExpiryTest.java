package dev.shardleaf.internal.durable;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.Codecs;
import dev.shardleaf.Durability;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.TestClock;
import dev.shardleaf.Timed;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Deadlines and expiry in a store with a directory. */
class DurableExpiryTest {
    private static final Duration MINUTE = Duration.ofMinutes(1);
    private static final Instant IN_A_MINUTE = TestClock.START.plus(MINUTE);

    private final TestClock clock = new TestClock();
    private final FakeDisk disk = new FakeDisk();

    private FakeStore open() {
        FakeStore opened = FakeStore.open(disk);
        clock.adopt(opened.store());
        return opened;
    }

    @ParameterizedTest
    @CsvSource({"false, 1", "true, 1", "true, 5000"})
    void deadlinesAndExpiriesOutlastTheStore(boolean checkpoint, int valueLength) {
        String value = "v".repeat(valueLength);
        try (FakeStore first = open()) {
            Table<Long, String> table = first.store()
                    .table(
                            "t",
                            Codecs.LONG,
                            Codecs.STRING,
                            TableOptions.defaults().timeToLive(MINUTE));
            table.put(1L, "before a closure");
            table.invoke(1L, (key, old) -> value);
            table.put(2L, value, Table.NEVER);
            table.put(3L, value, Duration.ofSeconds(1));
            FakeStore.bulkLoad(table, Map.of(4L, value));
            if (checkpoint) {
                first.store().checkpoint();
            }
            clock.advance(Duration.ofSeconds(1));
            first.store().removeExpired();
        }
        clock.advance(Duration.ofSeconds(-1));
        try (FakeStore second = open()) {
            Table<Long, String> table = second.table();
            assertThat(table.options().timeToLive()).contains(MINUTE);
            assertThat(table.partition(0).position()).isEqualTo(6);
            assertThat(table.getWithDeadline(1L)).isEqualTo(new Timed<>(value, IN_A_MINUTE));
            assertThat(table.getWithDeadline(4L)).isEqualTo(new Timed<>(value, IN_A_MINUTE));
            assertThat(table.get(3L)).isNull();
            clock.advance(MINUTE);
            second.store().removeExpired();
            assertThat(table.partition(0).position()).isEqualTo(8);
            assertThat(second.rows()).isEqualTo(Map.of(2L, value));
            second.store().verify();
        }
    }

    @Test
    void aFullDiskKeepsExpiredRowsHiddenUntilItHasRoom() {
        try (FakeStore full = open()) {
            Table<Long, String> table = full.table();
            LongStream.range(0, 1000).forEach(key -> table.put(key, "v".repeat(100), MINUTE));
            full.store().checkpoint();
            disk.capacity = disk.usedBytes();
            clock.advance(MINUTE);
            full.store().removeExpired();
            assertThat(full.store().stats().usedBytes()).isPositive();
            assertThat(table.size()).isZero();

            disk.capacity = 2_000_000;
            full.store().removeExpired();
            assertThat(full.store().stats().usedBytes()).isZero();
            full.store().verify();
        }
    }

    @Test
    void aRowThatHasExpiredIsNotBackWhenTheStoreOrItsBackupOpensByAnEarlierClock() {
        Path backup = Path.of("/backup").toAbsolutePath();
        try (FakeStore first = open()) {
            first.table().put(1L, "before the backup", Duration.ofSeconds(1));
            first.table().put(2L, "before the close", MINUTE);
            clock.advance(Duration.ofSeconds(1));
            first.store().backup(backup);
            clock.advance(MINUTE);
            assertThat(first.rows()).isEmpty();
        }
        clock.advance(Duration.ofHours(-1));
        try (FakeStore second = open();
                FakeStore copy = FakeStore.open(disk, backup, Durability.SYNCED, FakeStore.MEMORY)) {
            clock.adopt(copy.store());
            assertThat(second.rows()).isEmpty();
            assertThat(copy.rows()).containsOnlyKeys(2L);
        }
    }

    @Test
    void aReadOnlyStoreHidesExpiredRowsAndRemovesNone(@TempDir Path directory) {
        Store.Builder builder = Store.builder().directory(directory).clock(clock);
        try (Store store = builder.open()) {
            store.table("t", Codecs.LONG, Codecs.STRING).put(1L, "v", MINUTE);
        }
        clock.advance(MINUTE);
        try (Store store = builder.readOnly(true).open()) {
            store.removeExpired();
            assertThat(store.table("t", Codecs.LONG, Codecs.STRING).asMap())
                    .hasSize(0)
                    .isEmpty();
            assertThat(store.stats().usedBytes()).isPositive();
            store.verify();
        }
    }
}
