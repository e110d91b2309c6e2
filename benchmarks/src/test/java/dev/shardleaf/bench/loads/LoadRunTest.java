package dev.shardleaf.bench.loads;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.Store;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LoadRunTest {
    private static final int ROWS = 5003;

    /** The run itself throws unless the table holds every row. */
    @ParameterizedTest
    @EnumSource
    void everyWorkloadWritesExactlyItsRows(Workload workload) throws Exception {
        boolean concurrent = workload.compareTo(Workload.ASCENDING) < 0;
        Load load = concurrent ? Load.byMany(workload, 10).takingTurns() : Load.byOne(workload);
        try (Store store = Store.builder().maxMemory(16 << 20).open()) {
            Map<String, Double> figures = LoadRun.measure(store, Load.parse(load.command()), ROWS);
            assertThat(figures.get(LoadRun.TREE_BYTES)).isBetween(16.0 * ROWS, 40.0 * ROWS);
            store.verify();
        }
    }
}
