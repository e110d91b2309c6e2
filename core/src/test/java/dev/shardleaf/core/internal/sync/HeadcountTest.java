package dev.shardleaf.core.internal.sync;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** Its races are in {@code GateStress}. */
class HeadcountTest {
    @Test
    void aDepartureCountsWhateverItsStripeAndThread() {
        Headcount inside = new Headcount();
        for (int stripes = 1; stripes <= 8; stripes *= 2) {
            inside.arrive();
            inside.spread(stripes);
        }
        for (int departure = 0; departure < 4; departure++) {
            assertThat(inside.isZero()).isFalse();
            Thread other = new Thread(inside::depart);
            other.start();
            Threads.join(other);
        }
        assertThat(inside.isZero()).isTrue();
    }
}
