package dev.shardleaf.bench.features;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CasesTest {
    @Test
    void namesAreDistinct() {
        assertThat(Case.all()).extracting(Case::name).doesNotHaveDuplicates();
    }

    /** A ratio holds only if both sides count rows alike, whatever the size of their calls. */
    @Test
    void workCountsTheRowsThatItWrote(@TempDir Path directory) throws Exception {
        var site = new Site(Rows.ROUND, directory);
        Rows rows = site.empty();

        int counted = Rows.upTo(1_500, Rows.repeat(300, () -> rows.write(300, rows::newKey)))
                .run();

        assertThat(rows.table.size()).isEqualTo(counted).isEqualTo(2_400);
        site.close();
    }
}
