package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Phaser;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A closure of one store writes to another. */
@Timeout(30)
class TwoStoresTest {
    private final Store first = Store.builder().maxMemory(1 << 20).open();
    private final Store second = Store.builder().maxMemory(1 << 20).open();
    private final Table<Long, String> a = first.table("a", Codecs.LONG, Codecs.STRING);
    private final Table<Long, String> b = second.table("b", Codecs.LONG, Codecs.STRING);

    @AfterEach
    void verifyAndClose() {
        for (Store store : List.of(first, second)) {
            store.verify();
            store.close();
        }
    }

    @Test
    void everyKindOfWriteGoesThrough(@TempDir Path directory) {
        try (Store durable =
                Store.builder().maxMemory(1 << 20).directory(directory).open()) {
            Table<Long, String> log = durable.table("log", Codecs.LONG, Codecs.STRING);
            a.invoke(1L, (key, old) -> {
                log.append("appended");
                log.putAll(Map.of(10L, "batch"));
                durable.transact(transaction -> transaction.put(log, 11L, "commit"));
                try (Loader<Long, String> loader = log.loader()) {
                    loader.put(12L, "loader");
                }
                return b.invoke(key, (same, none) -> log.putIfAbsent(10L, "nested"));
            });

            assertThat(log.asMap().values()).containsExactly("appended", "batch", "commit", "loader");
            assertThat(List.of(a.get(1L), b.get(1L))).containsOnly("batch");
            durable.verify();
        }
    }

    @Test
    void itsOwnStoreStaysClosedToItAlsoByWayOfTheOther() {
        assertThatThrownBy(() -> a.invoke(1L, (key, old) -> b.invoke(key, (same, none) -> a.putIfAbsent(2L, "never"))))
                .hasMessageContaining("closure");
        assertThatThrownBy(() -> a.invoke(1L, (key, old) -> {
                    b.invoke(key, (same, none) -> "inner");
                    return a.putIfAbsent(2L, "never");
                }))
                .hasMessageContaining("closure");
        assertThat(a.size()).isZero();
    }

    @Test
    void ofTwoClosuresThatWouldWaitForEachOtherOneIsRefused() throws Exception {
        a.put(1L, "");
        b.put(1L, "");
        var inside = new Phaser(2);
        List<String> refusals = new CopyOnWriteArrayList<>();
        new Race()
                .workers(2, number -> {
                    try {
                        (number == 0 ? a : b).invoke(1L, (key, old) -> {
                            inside.arriveAndAwaitAdvance();
                            (number == 0 ? b : a).put(key, "theirs");
                            return "own";
                        });
                    } catch (IllegalStateException e) {
                        refusals.add(e.getMessage());
                    }
                })
                .finish();

        assertThat(refusals).singleElement().asString().contains("one direction");
        assertThat(List.of(a.get(1L), b.get(1L))).containsExactlyInAnyOrder("own", "theirs");
    }
}
