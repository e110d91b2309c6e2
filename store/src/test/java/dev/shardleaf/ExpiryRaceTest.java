package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Expiry beside other threads, the store's own among them. */
@Tag("slow")
class ExpiryRaceTest {
    private static final int ROUNDS = Boolean.getBoolean("shardleaf.long") ? 100_000 : 1_000;

    private final TestClock clock = new TestClock();

    private static Set<Thread> expiryThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().equals("shardleaf-expiry"))
                .collect(Collectors.toSet());
    }

    @Test
    void aSweepThatBeganByAWrongClockSparesTheRowsOfTheRightOne() throws InterruptedException {
        for (int round = 0; round < 10; round++) {
            try (Store store = clock.openWithoutThread(16 << 20, 4096)) {
                Table<Long, Long> table = store.table(
                        "t", Codecs.LONG, Codecs.LONG, TableOptions.defaults().partitions(8));
                LongStream.range(0, 20_000).forEach(key -> table.put(key, key, Duration.ofSeconds(1)));
                clock.advance(Duration.ofDays(1));
                Thread sweeper = new Thread(store::removeExpired);
                sweeper.start();
                while (table.stats().expirations() == 0) {
                    Thread.onSpinWait();
                }
                clock.advance(Duration.ofDays(-1));
                LongStream.range(-200, 0).forEach(key -> table.put(key, key, Duration.ofHours(1)));
                sweeper.join();
                assertThat(table.size()).isEqualTo(200);
                store.verify();
            }
        }
    }

    @Test
    void aThreadComesWithTheFirstDeadlineReclaimsUnaskedAndEndsWithTheStore() {
        Set<Thread> others = expiryThreads();
        try (Store store = Store.builder().clock(clock).open()) {
            Table<Long, String> table = store.table("t", Codecs.LONG, Codecs.STRING);
            table.put(1L, "plain");
            assertThat(expiryThreads()).isSubsetOf(others);
            LongStream.range(0, 5000).forEach(key -> table.put(key, "timed", Duration.ofDays(1)));
            assertThat(expiryThreads()).anyMatch(thread -> !others.contains(thread));
            clock.advance(Duration.ofDays(1));
            while (store.stats().usedBytes() > 0) {
                assertThat(Thread.currentThread().isInterrupted()).isFalse(); // The test's timeout.
                LockSupport.parkNanos(1_000_000);
            }
            store.verify();
        }
        assertThat(expiryThreads()).isSubsetOf(others);
    }

    @Test
    void sizeIsExactWhileRowsAreBeingRemoved() throws Exception {
        try (Store store = clock.openWithoutThread(8 << 20, 512)) {
            Table<Long, String> table = store.table("t", Codecs.LONG, Codecs.STRING);
            LongStream.range(0, 20_000).forEach(key -> table.put(key, "v", Duration.ofDays(1 + key % 2)));
            clock.advance(Duration.ofDays(1));
            new Race()
                    .workers(1, number -> store.removeExpired())
                    .meanwhile(() -> assertThat(table.size()).isEqualTo(10_000))
                    .finish();
            store.verify();
        }
    }

    /** Each writer renews keys of its own just as they expire, so a sweep that trusted what it had listed would take one. */
    @ParameterizedTest
    @CsvSource({"TREE, 1", "HASH, 2"})
    void aSweepNeverTakesARowThatWasRenewed(IndexKind index, int partitions) throws Exception {
        try (Store store = clock.openWithoutThread(4 << 20, 512)) {
            var options = TableOptions.defaults().index(index).partitions(partitions);
            Table<Long, String> table = store.table("t", Codecs.LONG, Codecs.STRING, options);
            new Race()
                    .workers(2, number -> {
                        var random = new SplittableRandom(number);
                        for (int round = 0; round < ROUNDS; round++) {
                            long first = 1000L * number + random.nextInt(900);
                            String value = "v".repeat(random.nextInt(10) == 0 ? 600 : 20);
                            for (Instant deadline : List.of(TestClock.START, Table.NEVER)) {
                                LongStream.range(first, first + 8).forEach(key -> table.put(key, value, deadline));
                            }
                            LongStream.range(first, first + 8)
                                    .forEach(key -> assertThat(table.get(key)).isEqualTo(value));
                            table.put(first, value, TestClock.START);
                        }
                    })
                    .meanwhile(store::removeExpired)
                    .meanwhile(store::compact)
                    .finish();
            store.verify();
            table.removeAll(table.asMap().keySet());
            store.removeExpired();
            assertThat(store.stats().usedBytes()).isZero();
        }
    }
}
