package dev.shardleaf.core.internal.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class FailedGateTest {
    /** A stack overflow can strike just after a lock has been taken. */
    @Test
    @Timeout(value = 20, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void noOneWaitsForAThreadThatWasCutShortWhileShuttingIt() throws InterruptedException {
        Gate gate = new Gate("closed");
        Error cause = new StackOverflowError();
        Thread shutter = new Thread(gate::shut);
        shutter.start();
        shutter.join();
        gate.fail(cause);

        assertThatIllegalStateException().isThrownBy(gate::enter).withCause(cause);
        assertThatIllegalStateException().isThrownBy(gate::shut).withCause(cause);
        gate.close();
        assertThat(gate.tryEnter()).isFalse();
    }
}
