package dev.shardleaf.cli.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.Codecs;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class ReportSizeTest {
    @Test
    void manyPagesTablesAndPartitionsMakeASmallPage() {
        try (Store store = Store.builder().pageSize(512).open()) {
            for (int number = 0; number < 150; number++) {
                var options = TableOptions.defaults().partitions(number < 9 ? 1024 : 1);
                Table<Long, byte[]> table = store.table("t" + number, Codecs.LONG, Codecs.BYTES, options);
                for (long key = 0; key < (number < 9 ? 200 : 1); key++) {
                    table.put(key, new byte[(int) key * 7]);
                }
            }
            assertThat(new StoreReport(store).sections())
                    .contains("the 100 largest of 150", "The 8 largest are drawn", "A bar stands for 16")
                    .hasSizeLessThan(400_000);
        }
    }

    @Test
    void aLongTransferKeepsFewSamplesAndItsTrueRates() {
        var throughput = new Throughput();
        Duration end = Duration.ofHours(2);
        for (Duration now = Duration.ofMillis(20); now.compareTo(end) < 0; ) {
            now = now.plusNanos(throughput.add(now, now.toMillis() * 5000));
        }
        throughput.finish(end, end.toMillis() * 5000);

        List<String> rates = Pattern.compile("s: (\\S+) MB/s")
                .matcher(throughput.section())
                .results()
                .map(match -> match.group(1))
                .toList();
        assertThat(rates).hasSizeBetween(48, 97).containsOnly("5.0");
        assertThat(throughput.add(end, 0)).isZero();
    }

    @Test
    void aTransferOfNothingInNoTimeIsDrawn() {
        var throughput = new Throughput();
        throughput.finish(Duration.ZERO, 0);
        assertThat(throughput.section()).contains("<svg").doesNotContain("NaN", "Infinity");
    }
}
