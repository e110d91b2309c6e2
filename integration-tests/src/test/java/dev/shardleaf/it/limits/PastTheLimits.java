package dev.shardleaf.it.limits;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;

/** The program that {@link LimitsIT} runs. It ends with status 0 if every refusal came, and named its limit. */
final class PastTheLimits {
    static final int HEAP_MEBIBYTES = 128;

    private PastTheLimits() {}

    public static void main(String[] args) throws Exception {
        Path directory = Path.of(args[0]);
        StoreLimits.passAll(directory);
        TransferLimits.passAll();
    }

    static void refused(String what, String limit, Class<? extends RuntimeException> type, Runnable call) {
        assertThatThrownBy(call::run, what).isExactlyInstanceOf(type).hasMessageContaining(limit);
    }

    static void badArgument(String what, String limit, Runnable call) {
        refused(what, limit, IllegalArgumentException.class, call);
    }

    /** Counts up until the action throws. */
    static void forEver(LongConsumer action) {
        LongStream.iterate(0, number -> number + 1).forEach(action);
    }
}
