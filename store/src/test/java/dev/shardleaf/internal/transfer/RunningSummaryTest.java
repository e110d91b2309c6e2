package dev.shardleaf.internal.transfer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.IndexKind;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.core.internal.row.KeyedHash;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.internal.TypedTables;
import dev.shardleaf.internal.catalog.Catalog;
import dev.shardleaf.internal.definition.TableDefinition;
import dev.shardleaf.internal.partition.LocalPartition;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** However its slices go, a summary ends as that of the rows that the partition then has. */
class RunningSummaryTest {
    private static final KeyedHash HASH = new KeyedHash(1, 2);
    private static final int KEYS = 3_000;

    private final Catalog catalog = new Catalog(64 << 20, 4096);
    private final SplittableRandom random = new SplittableRandom(1);
    private final Map<String, String> model = new HashMap<>();
    private Table<String, String> table;

    enum BetweenSlices {
        NOTHING,
        WRITES,
        COMPACTION,
        CLEAR
    }

    @AfterEach
    void verifyAndClose() {
        catalog.verify();
        catalog.close();
    }

    static Stream<Arguments> cases() {
        return Stream.of(IndexKind.values())
                .flatMap(index -> Stream.of(BetweenSlices.values()).map(event -> Arguments.of(index, event)));
    }

    @ParameterizedTest
    @MethodSource("cases")
    void aDigestIsThatOfTheModel(IndexKind index, BetweenSlices event) {
        var definition =
                new TableDefinition("t", TableOptions.defaults().index(index).partitions(1), "STRING", "STRING");
        LocalPartition partition = catalog.findOrCreate(definition).partition(0);
        table = TypedTables.ofStrings(partition.table());
        write(3 * KEYS);

        var summary =
                new RunningSummary<>(partition, new Digest(HASH), new CopyCursor.Scratch(RunningSummary.SLICE_BYTES));
        write(KEYS);
        int slices = 1;
        for (; !summary.advance(); slices++) {
            switch (slices < 3 ? BetweenSlices.NOTHING : event) {
                case NOTHING -> {}
                case WRITES -> write(20);
                case COMPACTION -> catalog.room().compactAll();
                case CLEAR -> {
                    table.clear();
                    model.clear();
                    write(20);
                }
            }
        }
        write(20);
        summary.stop();

        RowBuffer rows = new RowBuffer();
        model.forEach(
                (key, value) -> rows.put(key.getBytes(StandardCharsets.UTF_8), value.getBytes(StandardCharsets.UTF_8)));
        Digest expected = new Digest(HASH);
        expected.add(rows);
        assertThat(slices).isGreaterThan(3);
        assertThat(summary.get().value()).isEqualTo(expected.value());
    }

    /** Leaves pages with holes, pages without, and rows of several pages. */
    private void write(int count) {
        for (int i = 0; i < count; i++) {
            String key = "k" + random.nextInt(KEYS);
            if (random.nextInt(4) == 0) {
                table.remove(key);
                model.remove(key);
            } else {
                model.put(key, "v".repeat(random.nextInt(random.nextInt(50) == 0 ? 20_000 : 600)));
                table.put(key, model.get(key));
            }
        }
    }
}
