package dev.shardleaf.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.IndexKind;
import dev.shardleaf.cli.node.NodePair.Move;
import dev.shardleaf.cli.node.NodeReport;
import dev.shardleaf.cli.node.NodeSettings;
import dev.shardleaf.cli.node.NodeSettings.Strategy;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class RebalanceResultTest {
    private static final NodeSettings SETTINGS =
            new NodeSettings(8, IndexKind.TREE, 1 << 30, Strategy.BATCH, 0, Long.MAX_VALUE);
    private static final Move MOVE = new Move(Duration.ofMillis(500), 7, 0);
    private static final NodeReport SUPPLIER = new NodeReport(10_000, 2_000_000, 9_000_000, -2, 2_500);

    @Test
    void derivesRatesFromTheDemander() {
        var demander = new NodeReport(10_000, 2_000_000, 2_300_000, -2, 5_000);
        var result = new RebalanceResult(SETTINGS, MOVE, SUPPLIER, demander);

        assertThat(result.toText())
                .containsIgnoringWhitespaces("entries/s 20,000 MB/s 4.0 bytes per entry 230.0 rows rolled back 7")
                .endsWith("fffffffffffffffe (equal)");
        assertThat(result.toJson().toString())
                .contains("\"seconds\": 0.500000000,", "\"usedBytes\": 2300000,", "\"index\": \"tree\",")
                .contains("\"supplierHeapBytesPerEntry\": 0.250,", "\"demanderHeapBytesPerEntry\": 0.500,");
    }

    @Test
    void noticesAnotherDigestOrCount() {
        var otherDigest = new RebalanceResult(SETTINGS, MOVE, SUPPLIER, new NodeReport(10_000, 2_000_000, 1, 3, 0));
        var otherCount = new RebalanceResult(SETTINGS, MOVE, SUPPLIER, new NodeReport(9_999, 2_000_000, 1, -2, 0));

        assertThat(otherDigest.nodesAgree()).isFalse();
        assertThat(otherCount.nodesAgree()).isFalse();
        assertThat(otherDigest.toText()).endsWith("(THE NODES DIFFER)");
    }
}
