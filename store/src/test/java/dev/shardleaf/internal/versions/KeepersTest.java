package dev.shardleaf.internal.versions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.Codecs;
import dev.shardleaf.Snapshot;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.internal.LocalStore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class KeepersTest {
    @Test
    void closingVisitsOnlyWhatChangedInItsOwnTime() {
        try (Store store = Store.builder().open()) {
            Table<Long, Long> table = store.table("t", Codecs.LONG, Codecs.LONG);
            Snapshots snapshots = LocalStore.catalogOf(store).snapshots();
            Snapshot earlier = store.snapshot();
            Snapshot report = store.snapshot();
            AtomicInteger visits = new AtomicInteger();
            Keepers.Listing otherTable = snapshots.keepers.add(snapshots.newest, visits::incrementAndGet);

            store.transact(transaction -> transaction.put(table, 1L, 1L));
            try (Snapshot later = store.snapshot()) {
                table.put(1L, 2L);
                table.clear();
                assertThat(later.get(table, 1L)).isEqualTo(1L);
            }
            earlier.close();
            assertThat(visits).hasValue(0);
            assertThat(report.get(table, 1L)).isNull();

            report.close();
            assertThat(visits).hasValue(1);
            snapshots.keepers.remove(otherTable);
            assertThat(snapshots.keepers.all()).isEmpty();
            store.verify();
        }
    }
}
