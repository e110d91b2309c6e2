package dev.shardleaf.internal.partition;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.Codecs;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.internal.LocalStore;
import org.junit.jupiter.api.Test;

class EvictionTickTest {
    /** Each tick goes through every partition of every evicting table. */
    @Test
    void idleTablesMakeTicksRarerAndNotWritesSlower() {
        try (Store store = Store.builder().open()) {
            TableOptions options = TableOptions.defaults().evictWhenFull(true);
            for (int idle = 0; idle < 100; idle++) {
                store.table("idle" + idle, Codecs.LONG, Codecs.LONG, options.partitions(256));
            }
            Table<Long, Long> table = store.table("t", Codecs.LONG, Codecs.LONG, options.partitions(1));
            int ticks = 0;
            for (long key = 0; key < 1_000; key++) {
                ticks += LocalStore.catalogOf(store).eviction().shared.policy.isTickDue(1) ? 1 : 0;
                table.put(key, key);
            }
            assertThat(ticks).isBetween(1, 4);
            store.verify();
        }
    }
}
