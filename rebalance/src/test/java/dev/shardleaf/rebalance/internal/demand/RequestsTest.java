package dev.shardleaf.rebalance.internal.demand;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.rebalance.internal.wire.SectionKind;
import dev.shardleaf.rebalance.internal.wire.Sections;
import org.junit.jupiter.api.Test;

class RequestsTest {
    @Test
    void aRequestThatArrivedLateIsNotSentAgain() {
        Requests requests = new Requests(1);
        for (int bytes = 0; bytes < 256 << 10; bytes += Sections.MAX_VALUES * Long.BYTES) {
            requests.add(SectionKind.SKETCH, 0, 0).values(new long[Sections.MAX_VALUES]);
        }
        requests.resumeAfter(1);
        assertThat(requests.sent()).isEqualTo(1);

        requests.acknowledge(2);
        assertThat(requests.sent()).isEqualTo(2);
    }
}
