package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.internal.LocalStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What deadlines mean to readers and writers. */
class ExpiryTest {
    private static final Duration MINUTE = Duration.ofMinutes(1);
    private static final Instant IN_A_MINUTE = TestClock.START.plus(MINUTE);

    private final TestClock clock = new TestClock();
    private final Store store = clock.openWithoutThread(4 << 20, 4096);
    private final Table<Long, String> table = store.table("t", Codecs.LONG, Codecs.STRING);

    @AfterEach
    void verifyAndClose() {
        try (store) {
            store.verify();
        }
    }

    private Table<Long, String> withDefault(Duration timeToLive) {
        return store.table(
                "d", Codecs.LONG, Codecs.STRING, TableOptions.defaults().timeToLive(timeToLive));
    }

    @Test
    void aRowIsThereUntilItsDeadlineAndAbsentForEveryReadFromThen() {
        table.put(1L, "stays");
        long digest = table.partition(0).digest();
        table.put(2L, "goes", MINUTE);
        table.put(3L, "large".repeat(4000), MINUTE);
        clock.advance(MINUTE.minusMillis(1));
        assertThat(table.getWithDeadline(2L)).isEqualTo(new Timed<>("goes", IN_A_MINUTE));
        assertThat(table.size()).isEqualTo(3);
        Cursor<Long, String> opened = table.scan();
        opened.next();

        clock.advance(Duration.ofMillis(1));

        assertThat(opened.next()).isFalse();
        for (long key : List.of(2L, 3L)) {
            assertThat(table.get(key)).isNull();
            assertThat(table.get(key, ByteBuffer.allocate(10))).isEqualTo(-1);
            assertThat(table.containsKey(key)).isFalse();
            assertThat(table.remove(key, "goes")).isFalse();
            table.put(key, "goes", IN_A_MINUTE);
        }
        assertThat(table.asMap()).isEqualTo(Map.of(1L, "stays")).hasSize(1);
        assertThat(table.asMap().lastKey()).isEqualTo(1L);
        assertThat(table.partition(0).size()).isEqualTo(1);
        assertThat(table.partition(0).digest()).isEqualTo(digest);
        assertThat(table.invoke(4L, (key, none) -> "size " + table.size())).isEqualTo("size 1");
    }

    @Test
    void aClosureCanSeeAndChooseDeadlines() {
        List.of(1L, 2L, 3L, 4L).forEach(key -> table.put(key, "old", MINUTE));

        table.invokeAllWithDeadline(List.of(1L, 2L, 3L, 4L, 5L), (key, row) -> switch (key.intValue()) {
            case 1 -> row;
            case 2 -> new Timed<>(row.value() + " until " + row.deadline(), Table.NEVER);
            case 3 -> new Timed<>("over", TestClock.START);
            case 4 -> null;
            default -> new Timed<>("was " + row, IN_A_MINUTE);
        });

        assertThat(table.getWithDeadline(1L)).isEqualTo(new Timed<>("old", IN_A_MINUTE));
        assertThat(table.getWithDeadline(2L)).isEqualTo(new Timed<>("old until " + IN_A_MINUTE, Table.NEVER));
        assertThat(table.getWithDeadline(5L)).isEqualTo(new Timed<>("was null", IN_A_MINUTE));
        assertThat(table.asMap()).containsOnlyKeys(1L, 2L, 5L);
    }

    @Test
    void everyWayOfWritingAppliesTheDefaultOrItsOwnDeadline() {
        Table<Long, String> timed = withDefault(MINUTE);
        timed.append("default");
        timed.putAll(Map.of(2L, "default"));
        timed.asMap().merge(3L, "default", String::concat);
        timed.write(timed.newBatch()
                .put(4L, "default")
                .put(5L, "hour", Duration.ofHours(1))
                .put(6L, "never", Table.NEVER));
        try (Loader<Long, String> loader = timed.loader()) {
            loader.put(7L, "default");
            loader.put(8L, "hour", Duration.ofHours(1));
            loader.put(9L, "never", Table.NEVER);
        }
        try (BulkLoad<Long, String> load = timed.bulkLoad(BulkLoad.OnDuplicate.FAIL)) {
            try (BulkLoad.Writer<Long, String> writer = load.writer()) {
                writer.put(10L, "default");
                writer.put(11L, "never", Table.NEVER);
            }
            load.commit();
        }
        var deadlines = Map.of("default", IN_A_MINUTE, "hour", TestClock.START.plusSeconds(3600), "never", Table.NEVER);
        assertThat(timed.size()).isEqualTo(11);
        for (Cursor<Long, String> row = timed.scan(); row.next(); ) {
            assertThat(row.deadline()).as("key %d", row.key()).isEqualTo(deadlines.get(row.value()));
        }
    }

    /** The store never reclaims, so the loads do meet the rows. */
    @ParameterizedTest
    @EnumSource
    void anExpiredRowIsNoDuplicateForALoad(IndexKind index) {
        try (Store unswept = new LocalStore(4 << 20, 4096)) {
            LocalStore.catalogOf(unswept).expiry().useClock(clock);
            Table<Long, String> loaded = unswept.table(
                    "t", Codecs.LONG, Codecs.STRING, TableOptions.defaults().index(index));
            loaded.put(1L, "old", MINUTE);
            loaded.put(2L, "old", MINUTE);
            clock.advance(MINUTE);
            try (Loader<Long, String> loader =
                    loaded.loader(LoaderOptions.defaults().isolated(true))) {
                loader.put(1L, "new");
            }
            try (BulkLoad<Long, String> load = loaded.bulkLoad(BulkLoad.OnDuplicate.FAIL)) {
                try (BulkLoad.Writer<Long, String> writer = load.writer()) {
                    writer.put(2L, "new");
                }
                assertThat(load.commit()).isEqualTo(1);
            }
            assertThat(loaded.asMap()).isEqualTo(Map.of(1L, "new", 2L, "new"));
            assertThat(loaded.stats().expirations()).isEqualTo(2);
            unswept.verify();
        }
    }

    @Test
    void timesAtTheEdgesAreRoundedCappedOrRefused() {
        for (Duration wrong : List.of(Duration.ZERO, Duration.ofNanos(-1), Duration.ofSeconds(Long.MIN_VALUE))) {
            assertThatThrownBy(() -> table.put(1L, "v", wrong))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("positive");
            assertThatThrownBy(() -> TableOptions.defaults().timeToLive(wrong))
                    .isInstanceOf(IllegalArgumentException.class);
        }
        assertThatThrownBy(() -> table.put(1L, "v", (Duration) null)).isInstanceOf(NullPointerException.class);
        assertThatThrownBy(() -> table.put(1L, "v", (Instant) null)).isInstanceOf(NullPointerException.class);
        for (Duration huge : List.of(ChronoUnit.FOREVER.getDuration(), Duration.ofMillis(Long.MAX_VALUE - 1))) {
            table.put(1L, "v", huge);
            assertThat(table.getWithDeadline(1L)).isEqualTo(new Timed<>("v", Table.NEVER));
        }
        table.put(1L, "v", Duration.ofNanos(1));
        assertThat(table.getWithDeadline(1L)).isEqualTo(new Timed<>("v", TestClock.START.plusMillis(1)));
        table.put(1L, "v", IN_A_MINUTE.plusNanos(999_999));
        assertThat(table.getWithDeadline(1L)).isEqualTo(new Timed<>("v", IN_A_MINUTE));
        table.put(1L, "v", Instant.MIN);
        assertThat(table.get(1L)).isNull();
        store.removeExpired();
        assertThat(store.stats().usedBytes()).isZero();
    }

    @Test
    void aTableKeepsItsTimeToLive() {
        withDefault(MINUTE);
        assertThat(store.table("d", Codecs.LONG, Codecs.STRING).options().timeToLive())
                .contains(MINUTE);
        assertThatThrownBy(() -> withDefault(Duration.ofHours(1))).hasMessageContaining("time to live PT1M, not PT1H");
    }

    @Test
    void aTableWithoutDeadlinesReadsNoClock() {
        withDefault(MINUTE).put(1L, "another table's");
        long readings = clock.readings();
        table.putAll(Map.of(1L, "a", 2L, "b", 3L, "c"));
        table.put(1L, "b", Table.NEVER);
        table.invoke(2L, (key, value) -> value + "!");
        table.getAll(List.of(1L, 2L));
        table.remove(3L);
        table.partition(0).digest();
        assertThat(table.containsKey(1L)).isTrue();
        assertThat(table.removeRange(Range.between(0L, 2L)) + table.size()).isEqualTo(2);
        assertThat(clock.readings()).isEqualTo(readings);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aClockThatThrowsFailsOnlyTheCallsThatNeedIt(boolean checked) {
        Exception thrown = checked ? new IOException("no time") : new DateTimeException("no time");
        table.put(1L, "timed", MINUTE);
        clock.failWith(thrown);
        List<Runnable> calls = List.of(
                () -> table.get(1L),
                () -> table.put(2L, "v", MINUTE),
                () -> table.put(1L, "v"),
                () -> table.invoke(1L, (key, value) -> "v"),
                table::size,
                store::removeExpired);
        calls.forEach(call -> assertThatThrownBy(call::run).isSameAs(thrown));
        table.put(3L, "plain");
        assertThat(table.get(3L)).isEqualTo("plain");
        assertThatThrownBy(() -> table.put(4L, "x".repeat(5 << 20))).isInstanceOf(StoreFullException.class);
        clock.failWith(null);
        assertThat(table.asMap()).isEqualTo(Map.of(1L, "timed", 3L, "plain"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"PT0.001S", "PT2S", "P400D"})
    void anExpiredRowStaysExpiredWhenTheClockGoesBack(Duration step) {
        table.put(1L, "swept", MINUTE);
        table.put(2L, "read", Duration.ofMinutes(2));
        table.put(3L, "live", Duration.ofMinutes(3));
        clock.advance(MINUTE);
        store.removeExpired();
        clock.advance(MINUTE);
        assertThat(table.get(2L)).isNull();
        clock.advance(step.negated());

        for (int round = 0; round < 2; round++) {
            assertThat(table.get(2L)).isNull();
            assertThat(table.asMap()).isEqualTo(Map.of(3L, "live")).hasSize(1);
            try (Snapshot snapshot = store.snapshot()) {
                assertThat(snapshot.get(table, 2L)).isNull();
            }
            store.removeExpired();
        }
    }

    @Test
    void rowsLiveForTheirTimeOnceAClockThatWasAheadIsPutRight() {
        table.put(1L, "expires with the jump", MINUTE);
        clock.advance(Duration.ofDays(400));
        assertThat(table.get(1L)).isNull();
        clock.advance(Duration.ofDays(-400));

        table.put(2L, "until", IN_A_MINUTE);
        table.put(3L, "for", MINUTE);
        clock.advance(MINUTE.minusMillis(1));
        assertThat(table.asMap()).isEqualTo(Map.of(2L, "until", 3L, "for"));
        clock.advance(Duration.ofMillis(1));
        assertThat(table.size()).isZero();
    }

    @Test
    void timeStandsStillForAPartitionThatCannotRemoveItsExpiredRows() {
        Table<Long, String> sealed = store.table("sealed", Codecs.LONG, Codecs.STRING);
        sealed.put(1L, "hidden", MINUTE);
        LocalStore.catalogOf(store).find("sealed").partition(0).seal(1);
        clock.advance(MINUTE);
        assertThat(sealed.get(1L)).isNull();
        clock.advance(MINUTE.negated());

        store.removeExpired();
        table.put(1L, "is not lost", Duration.ofSeconds(1));
        assertThat(sealed.get(1L)).isNull();
        assertThat(table.get(1L)).isEqualTo("is not lost");
        clock.advance(MINUTE.plusMillis(1));
        assertThat(table.get(1L)).isNull();
    }

    @Test
    void overwritingAKeyLeavesNothingBehind() {
        table.put(1L, "v", MINUTE);
        long usedBytes = store.stats().usedBytes();
        int writes = Boolean.getBoolean("shardleaf.long") ? 1_000_000 : 100_000;
        for (int i = 0; i < writes; i++) {
            table.put(1L, "v", TestClock.START.plusMillis(7L * writes - i % 7L * i));
        }
        table.put(1L, "for good");
        assertThat(store.stats().usedBytes()).isEqualTo(usedBytes);
        clock.advance(Duration.ofDays(9));
        store.removeExpired();
        assertThat(table.get(1L)).isEqualTo("for good");
        assertThat(LocalStore.catalogOf(store).room().expirer().isAnyDue()).isFalse();
    }
}
