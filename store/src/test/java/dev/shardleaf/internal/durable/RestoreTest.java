package dev.shardleaf.internal.durable;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.Codecs;
import dev.shardleaf.IndexKind;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.hashindex.internal.HashTable;
import dev.shardleaf.internal.LocalStore;
import dev.shardleaf.internal.partition.LocalPartition;
import java.util.HashMap;
import java.util.Objects;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RestoreTest {
    @ParameterizedTest
    @EnumSource
    void rowsInAnotherOrderGoInAsBatchesAndTheLastOfAKeyWins(IndexKind index) {
        var random = new SplittableRandom(1);
        var model = new HashMap<Integer, Integer>();
        var rows = new RowBuffer();
        for (int row = 0; row < 12_000; row++) {
            int key = random.nextInt(30_000);
            if (row % 100 == 99) {
                rows.remove(Codecs.INT.toBytes(key));
                model.remove(key);
            } else {
                rows.put(Codecs.INT.toBytes(key), Codecs.INT.toBytes(row));
                model.put(key, row);
            }
        }
        try (Store store = Store.builder().open()) {
            Table<Integer, Integer> table = store.table(
                    "t",
                    Codecs.INT,
                    Codecs.INT,
                    TableOptions.defaults().index(index).partitions(1));
            LocalPartition partition = Objects.requireNonNull(
                            LocalStore.catalogOf(store).find("t"))
                    .partition(0);
            Restore.expect(partition, model.size());
            new Restore().apply(partition, rows, 0, rows.size());

            if (partition.holding().data().index instanceof HashTable hashed) {
                assertThat(hashed.pageWrites()).isLessThan(rows.size() / 4);
            }
            assertThat(new HashMap<>(table.asMap())).isEqualTo(model);
            store.verify();
        }
    }
}
