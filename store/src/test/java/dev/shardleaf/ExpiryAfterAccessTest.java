package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExpiryAfterAccessTest {
    private static final Duration IDLE = Duration.ofMinutes(32);
    private static final TableOptions SESSIONS = TableOptions.defaults().expireAfterAccess(IDLE);

    private final TestClock clock = new TestClock();
    private final Store store = Store.builder().maxMemory(4 << 20).clock(clock).open();
    private final Table<Long, String> table = store.table("t", Codecs.LONG, Codecs.STRING, SESSIONS);

    @AfterEach
    void verifyAndClose() {
        store.verify();
        store.close();
    }

    @Test
    void aRowOutlivesItsLastUseByTheTimeAndAtMostAThirtySecondMore() {
        var random = new SplittableRandom(1);
        Map<Long, Long> lastUse = new HashMap<>();
        for (long second = 0; second < 200_000; second += 20) {
            clock.advance(Duration.ofSeconds(20));
            long key = random.nextLong(80);
            long idleSeconds = second - lastUse.getOrDefault(key, -IDLE.toSeconds() * 2);
            String found = switch (random.nextInt(4)) {
                case 0 -> table.get(key);
                case 1 -> table.getAll(List.of(-1L, key)).get(1);
                case 2 -> table.get(key, absent -> null);
                default -> table.invoke(key, (same, old) -> old);
            };
            if (idleSeconds < IDLE.toSeconds()
                    || idleSeconds >= IDLE.plusMinutes(1).toSeconds()) {
                assertThat(found != null).isEqualTo(idleSeconds < IDLE.toSeconds());
            }
            if (found == null) {
                table.put(key, "session");
            }
            lastUse.put(key, second);
        }
    }

    @Test
    void aHotKeyIsWrittenOnceInAThirtySecondAndNoListenerHears() {
        table.put(1L, "session");
        List<Change<Long, String>> heard = new CopyOnWriteArrayList<>();
        try (Subscription subscription = table.listen(heard::add)) {
            for (int second = 0; second < 3_600; second++) {
                clock.advance(Duration.ofSeconds(1));
                assertThat(table.get(1L)).isEqualTo("session");
            }
            table.put(1L, "changed");
            subscription.flush();
        }
        assertThat(table.partition(0).position()).isBetween(50L, 62L);
        assertThat(heard).extracting(Change::value).containsExactly("changed");
    }

    /** The lengths put the deadline into the head of a long row, into its first fragment, and across both. */
    @Test
    void longRowsAreRenewedInAFullStore() {
        Table<Long, byte[]> blobs = store.table("blobs", Codecs.LONG, Codecs.BYTES, SESSIONS);
        assertThatThrownBy(() ->
                        LongStream.range(0, 10_000).forEach(key -> blobs.put(key, new byte[8_080 + (int) key % 60])))
                .isInstanceOf(StoreFullException.class);
        List<Long> keys = List.copyOf(blobs.asMap().keySet());
        for (int round = 0; round < 3; round++) {
            clock.advance(IDLE);
            assertThat(blobs.getAll(keys)).doesNotContainNull();
        }
        clock.advance(IDLE.plusMinutes(1));
        assertThat(blobs.size()).isZero();
    }

    @Test
    void looksThatAreNoUsesExtendNothing() {
        table.put(1L, "session");
        table.put(2L, "for good", Table.NEVER);
        clock.advance(IDLE);
        assertThat(table.containsKey(1L)).isTrue();
        assertThat(table.stream()).hasSize(2);
        assertThat(table.invoke(3L, (key, old) -> table.get(1L))).isEqualTo("session");
        clock.advance(Duration.ofMinutes(1));

        assertThat(table.get(1L)).isNull();
        assertThat(table.getWithDeadline(2L).deadline()).isEqualTo(Table.NEVER);
    }

    @Test
    void aRenewalIsStoredAndAReadOnlyStoreReadsWithoutOne(@TempDir Path directory) {
        Store.Builder builder = Store.builder().maxMemory(4 << 20).clock(clock).directory(directory);
        try (Store durable = builder.open()) {
            Table<Long, String> sessions = durable.table("t", Codecs.LONG, Codecs.STRING, SESSIONS);
            sessions.put(1L, "session");
            clock.advance(IDLE);
            assertThat(sessions.get(1L)).isEqualTo("session");
        }
        clock.advance(IDLE);
        try (Store readOnly = builder.readOnly(true).open()) {
            Table<Long, String> sessions = readOnly.table("t", Codecs.LONG, Codecs.STRING);
            assertThat(sessions.options().expireAfterAccess()).contains(IDLE);
            assertThat(sessions.get(1L)).isEqualTo("session");
            readOnly.verify();
        }
    }

    @Test
    void aTimeToLiveBesideItIsRefused() {
        assertThatThrownBy(() -> SESSIONS.timeToLive(IDLE)).hasMessageContaining("withoutExpiry()");
        assertThat(SESSIONS.withoutExpiry().timeToLive(IDLE).expireAfterAccess())
                .isEmpty();
    }
}
