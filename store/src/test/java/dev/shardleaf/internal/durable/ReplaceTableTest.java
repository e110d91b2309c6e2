package dev.shardleaf.internal.durable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.Codecs;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.internal.LocalStore;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** The command's {@code load} gives an empty table other columns in this way. */
class ReplaceTableTest {
    @Test
    void everyCrashLeavesTheOldTableOrTheNew() {
        FakeDisk disk = new FakeDisk();
        SplittableRandom random = new SplittableRandom(1);
        List<FakeDisk> crashes = new ArrayList<>();
        try (FakeStore store = FakeStore.open(disk)) {
            Table<Long, String> old = store.table(2);
            old.put(1L, "old");
            disk.observer = (operation, file) -> {
                crashes.add(disk.afterProcessCrash());
                crashes.add(disk.afterPowerCut(random));
            };
            LocalStore.replaceTable(
                    store.store(),
                    "t",
                    Codecs.LONG,
                    Codecs.STRING,
                    TableOptions.defaults().partitions(3));
            assertThatThrownBy(old::size).hasMessageContaining("dropped");
            store.store().verify();
        }
        assertThat(crashes.stream().map(ReplaceTableTest::describe)).containsOnly("2 {1=old}", "3 {}");
    }

    private static String describe(FakeDisk crashed) {
        try (FakeStore store = FakeStore.open(crashed)) {
            return store.table().options().partitions() + " " + store.rows();
        }
    }
}
