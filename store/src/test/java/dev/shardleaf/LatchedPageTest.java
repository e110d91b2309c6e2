package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.internal.LocalStore;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A page that is latched and let go unchanged fails one validation and passes the next. */
class LatchedPageTest {
    @ParameterizedTest
    @EnumSource(IndexKind.class)
    void readsAreRightBesideOneWhoOnlyLatches(IndexKind index) throws Exception {
        var clock = new TestClock();
        try (Store store = clock.openWithoutThread(1 << 20, 512)) {
            Table<Long, byte[]> table = store.table(
                    "t",
                    Codecs.LONG,
                    Codecs.BYTES,
                    TableOptions.defaults().index(index).partitions(1));
            table.put(1L, Stamped.value(1, 1, 10));
            table.put(2L, Stamped.value(2, 1, 10));
            table.put(3L, new byte[600], Duration.ofSeconds(1));
            clock.advance(Duration.ofSeconds(1));
            PagePool pool = LocalStore.catalogOf(store).pool();
            int pages = pool.highestTakenId();
            new Race()
                    .workers(1, unused -> {
                        for (long read = 0; read < 200_000; read++) {
                            Stamped.check(1 + read % 2, table.get(1 + read % 2));
                            assertThat(table.containsKey(3L)).isFalse();
                        }
                    })
                    .meanwhile(() -> {
                        long page = pool.address(1 + ThreadLocalRandom.current().nextInt(pages));
                        Latch.lock(page);
                        Latch.unlockUnchanged(page);
                    })
                    .finish();
            store.verify();
        }
    }
}
