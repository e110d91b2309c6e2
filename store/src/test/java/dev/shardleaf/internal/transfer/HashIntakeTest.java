package dev.shardleaf.internal.transfer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.Codecs;
import dev.shardleaf.IndexKind;
import dev.shardleaf.PartitionState;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.internal.LocalStore;
import dev.shardleaf.internal.lineage.Lineage;
import dev.shardleaf.internal.lineage.Stand;
import dev.shardleaf.internal.partition.RawTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A hash table is supplied in an order that is not its own. */
class HashIntakeTest {
    private final Store store = Store.builder().open();
    private final Table<Integer, Integer> table = store.table(
            "t",
            Codecs.INT,
            Codecs.INT,
            TableOptions.defaults().index(IndexKind.HASH).partitions(1));
    private final RawTable raw =
            Objects.requireNonNull(LocalStore.catalogOf(store).find("t"));
    private final RowBuffer supply = new RowBuffer();

    @AfterEach
    void nothingHasLeaked() {
        store.verify();
        store.close();
    }

    @Test
    void theInitializerSeesEachKeysFirstRowAndRepeatsAreRolledBack() {
        for (int row = 0; row < 600; row++) {
            supply.put(Codecs.INT.toBytes(row % 400), Codecs.INT.toBytes(row));
        }
        table.partition(0).drop();
        Intake intake = Intake.open(raw.partition(0), Mode.FILL, new Intake.Scratch());
        intake.begin(400);
        var asked = new ArrayList<Integer>();
        intake.preload(supply, 10, 600, row -> asked.add(row) && row % 2 == 0);
        Intake.complete(List.of(new Intake.Whole(intake, new Stand(Lineage.fresh(), 0))), PartitionState.OWNING);

        assertThat(asked.stream().sorted())
                .isEqualTo(IntStream.range(10, 410).boxed().toList());
        assertThat(intake.rowsRolledBack()).isEqualTo(390);
        assertThat(table.size()).isEqualTo(200);
        for (int row = 10; row < 410; row += 2) {
            assertThat(table.get(row % 400)).isEqualTo(row);
        }
    }

    @Test
    void aScanMayHaveAnyOrderButNoRemoval() {
        IntStream.range(0, 50).forEach(key -> supply.put(Codecs.INT.toBytes(-key), new byte[4]));
        supply.remove(Codecs.INT.toBytes(1));
        TransferTable transfer = new TransferTable(raw);

        assertThat(transfer.checkScan(0, supply, 0, 50, supply.key(0))).isEqualTo(400);
        assertThatThrownBy(() -> transfer.checkScan(0, supply, 0, 51, null)).isInstanceOf(MismatchException.class);
    }
}
