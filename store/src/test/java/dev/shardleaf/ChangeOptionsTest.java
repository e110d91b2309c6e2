package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(30)
class ChangeOptionsTest {
    private static final Duration MINUTE = Duration.ofMinutes(1);
    private static final Duration HOUR = Duration.ofHours(1);

    private final TestClock clock = new TestClock();
    private final Store store = Store.builder().maxMemory(4 << 20).clock(clock).open();
    private final Table<Long, byte[]> table =
            store.table("t", Codecs.LONG, Codecs.BYTES, TableOptions.defaults().partitions(4));

    @AfterEach
    void verifyAndClose() {
        store.verify();
        store.close();
    }

    @Test
    void aTimeToLiveHoldsForLaterWritesThroughEveryHandle() {
        Table<Long, byte[]> sameTable = store.table("t", Codecs.LONG, Codecs.BYTES);
        table.changeOptions(options -> options.timeToLive(MINUTE));
        sameTable.put(1L, new byte[1]);
        table.changeOptions(TableOptions::withoutExpiry);
        sameTable.put(2L, new byte[1]);

        assertThat(table.getWithDeadline(1L).deadline()).isEqualTo(TestClock.START.plus(MINUTE));
        assertThat(table.getWithDeadline(2L).deadline()).isEqualTo(Table.NEVER);
    }

    @Test
    void evictionCanBeTurnedOnAndOff() {
        assertThatThrownBy(() -> fill(0, 50_000)).isInstanceOf(StoreFullException.class);
        table.changeOptions(options -> options.evictWhenFull(true));
        fill(50_000, 50_000);
        table.changeOptions(options -> options.evictWhenFull(false));
        long evictions = table.stats().evictions();

        assertThatThrownBy(() -> fill(100_000, 50_000)).isInstanceOf(StoreFullException.class);
        assertThat(table.stats().evictions()).isEqualTo(evictions).isPositive();
        assertThat(store.stats().pages().get(PageKind.EVICTION)).isZero();
    }

    @Test
    void aLowerBoundEvictsAtOnceAndKeepsTheRowsInUse() {
        table.changeOptions(options -> options.evictWhenFull(true));
        List<Long> hot = LongStream.range(0, 200).map(key -> key * 7).boxed().toList();
        for (long from = 0; from < 20_000; from += 1_000) {
            fill(from, 1_000);
            table.getAll(hot);
        }
        table.changeOptions(options -> options.maxMemory(1 << 20));
        assertThat(table.stats().usedBytes()).isBetween(900L << 10, 1L << 20);
        assertThat(table.getAll(hot)).doesNotContainNull();

        table.changeOptions(TableOptions::withoutMaxMemory);
        fill(20_000, 10_000);
        assertThat(table.stats().usedBytes()).isGreaterThan(2L << 20);
    }

    @Test
    void aTableThatDoesNotEvictKeepsItsRowsUnderALowerBound() {
        fill(0, 10_000);
        table.changeOptions(options -> options.maxMemory(64 << 10));
        fill(0, 10_000);
        assertThatThrownBy(() -> fill(10_000, 1_000)).isInstanceOf(StoreFullException.class);
        assertThat(table.size()).isGreaterThanOrEqualTo(10_000);
    }

    @Test
    void otherOptionsAreRefused() {
        assertThatThrownBy(() ->
                        table.changeOptions(options -> options.partitions(8).timeToLive(HOUR)))
                .hasMessageContaining("Only the expiry");
        assertThat(table.options().timeToLive()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"false", "true"})
    void aChangeIsStoredAndTheProgramThatCreatedTheTableStillOpensIt(boolean checkpoints, @TempDir Path directory) {
        TableOptions created = TableOptions.defaults().timeToLive(MINUTE);
        TableOptions changed = TableOptions.defaults()
                .expireAfterAccess(HOUR)
                .maxMemory(64 << 10)
                .evictWhenFull(true);
        Store.Builder builder = Store.builder()
                .maxMemory(4 << 20)
                .durability(Durability.WRITTEN)
                .directory(directory);
        try (Store durable = builder.open()) {
            Table<Long, byte[]> stored = durable.table("t", Codecs.LONG, Codecs.BYTES, created);
            assertThatThrownBy(() -> durable.table("t", Codecs.LONG, Codecs.BYTES, changed))
                    .hasMessageContaining("changeOptions");
            stored.changeOptions(options -> changed);
            if (checkpoints) {
                durable.checkpoint();
            }
        }
        try (Store durable = builder.open()) {
            Table<Long, byte[]> stored = durable.table("t", Codecs.LONG, Codecs.BYTES, created);
            assertThat(stored.options()).isEqualTo(changed);
            LongStream.range(0, 2_000).forEach(key -> stored.put(key, new byte[100]));
            assertThat(stored.stats().usedBytes()).isLessThanOrEqualTo(64 << 10);
            durable.verify();
        }
    }

    @Test
    void optionsChangeUnderReadersAndWriters() throws Exception {
        table.changeOptions(options -> options.evictWhenFull(true));
        var random = new SplittableRandom(1);
        new Race()
                .workers(
                        2,
                        number -> LongStream.range(0, 40_000)
                                .forEach(key -> table.get(2 * key + number, absent -> new byte[100])))
                .meanwhile(() -> {
                    table.changeOptions(options -> random.nextBoolean()
                            ? options.withoutMaxMemory()
                            : options.maxMemory(random.nextInt(256 << 10, 2 << 20)));
                    LockSupport.parkNanos(1_000_000);
                })
                .finish();
        assertThat(table.stats().usedBytes())
                .isLessThanOrEqualTo(table.options().maxMemory().orElse(4 << 20));
    }

    private void fill(long from, int count) {
        LongStream.range(from, from + count).forEach(key -> table.put(key, new byte[100]));
    }
}
