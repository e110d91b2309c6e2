package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.internal.LocalStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What a write counts, how much memory it needs on the way, and what it must not carry over to the next. */
class WritePathTest {
    private static final Duration MINUTE = Duration.ofMinutes(1);
    private static final int PARTITIONS = 3;

    private final TestClock clock = new TestClock();
    private final Store store = clock.openWithoutThread(8 << 20, 4096);
    private final Table<Long, String> table = store.table("t", Codecs.LONG, Codecs.STRING);
    private final Table<Long, String> parted = store.table(
            "parted", Codecs.LONG, Codecs.STRING, TableOptions.defaults().partitions(PARTITIONS));
    private final List<Long> keys = LongStream.range(0, 60).boxed().toList();

    @AfterEach
    void verifyAndClose() {
        store.verify();
        store.close();
    }

    @Test
    void aBatchOverSeveralPartitionsCountsEachChangeAndEachExpirationOnce() {
        keys.forEach(key -> parted.put(key, "old", MINUTE));
        clock.advance(MINUTE);

        parted.putAll(keys.stream().collect(Collectors.toMap(key -> key, key -> "new")));

        assertThat(parted.stats().expirations()).isEqualTo(keys.size());
        assertThat(IntStream.range(0, PARTITIONS).mapToObj(parted::partition))
                .allSatisfy(partition -> assertThat(partition.position()).isEqualTo(2 * partition.size()));
    }

    @Test
    void aWriteInheritsNeitherTheTimeNorTheExpiredRowsOfTheLast() {
        table.put(1L, "first", MINUTE);
        table.put(1L, "second", MINUTE);
        clock.advance(MINUTE);
        table.put(1L, "third");
        assertThat(table.stats().expirations()).isEqualTo(1);

        parted.put(1L, "first");
        assertThat(parted.stats().expirations()).isZero();
    }

    @Test
    void aClosureDoesNotSeeARowThatExpiredWhileTheOneBeforeItRan() {
        table.put(1L, "one", MINUTE);
        table.put(2L, "two", MINUTE);
        var seen = new ArrayList<String>();
        table.invokeAll(List.of(1L, 2L), (key, old) -> {
            seen.add(old);
            clock.advance(MINUTE);
            return "new";
        });
        assertThat(seen).containsExactly("one", null);
    }

    @Test
    void aClosureWhoseRowFindsNoPageIsNotRunAgain() {
        var calls = new ArrayList<Long>();
        try (var pages = new FailingPages(store, 0, 1)) {
            table.invokeAll(List.of(1L, 2L), (key, old) -> "call " + calls.add(key));
            assertThat(pages.hasStruck()).isTrue();
        }
        assertThat(calls).containsExactly(1L, 2L);
        assertThat(table.getAll(List.of(1L, 2L))).containsOnly("call true");
    }

    @Test
    void aBatchFreesTheRowsThatItReplacesAsItGoes() {
        keys.forEach(key -> table.put(key, "x".repeat(20_000)));
        PagePool pool = LocalStore.catalogOf(store).pool();
        var usedBytes = new LongSummaryStatistics();
        pool.beforeAllocation(() -> usedBytes.accept(pool.usedBytes()));

        table.invokeAll(keys, (key, old) -> "y".repeat(30_000));

        assertThat(usedBytes.getMax()).isBetween(pool.usedBytes() / 2, pool.usedBytes() + (256 << 10));
    }

    @Test
    void aLoaderOfAbsentKeysReplacesOnlyARowThatHasExpired() {
        table.put(1L, "expired", MINUTE);
        table.put(2L, "live");
        clock.advance(MINUTE);
        try (Loader<Long, String> loader = table.loader(LoaderOptions.defaults().isolated(true))) {
            loader.put(1L, "loaded");
            loader.put(2L, "loaded");
        }
        assertThat(table.getAll(List.of(1L, 2L))).containsExactly("loaded", "live");
    }

    @Test
    void aLoadersGroupsMaySpanPartitions() {
        try (Loader<Long, String> loader =
                parted.loader(LoaderOptions.defaults().parallelism(1))) {
            loader.endGroup();
            for (long key : keys) {
                loader.put(key, "row " + key);
                if (key % 10 == 9) {
                    loader.endGroup();
                }
            }
        }
        assertThat(keys).allMatch(key -> ("row " + key).equals(parted.get(key)));
    }
}
