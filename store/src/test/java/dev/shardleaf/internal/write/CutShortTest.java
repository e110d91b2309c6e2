package dev.shardleaf.internal.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import dev.shardleaf.IndexKind;
import dev.shardleaf.TestClock;
import dev.shardleaf.internal.durable.FakeDisk;
import dev.shardleaf.internal.durable.FakeStore;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * A write that is cut short leaves the store right, or else stops it. This runs out of heap at each step of each kind of operation in
 * turn, either for a moment or until the operation has ended. {@link CutShortTrial} has the operations and the checks.
 */
@Tag("slow")
class CutShortTest {
    /** The long tests try each step both ways in every setting. */
    private static final boolean LONG = Boolean.getBoolean("shardleaf.long");

    private static final ClassLoader LOADER =
            new FailingHeap.Loader(CutShortTrial.class, FakeDisk.class, FakeStore.class, TestClock.class);

    @ParameterizedTest
    @EnumSource
    void theStoreIsRightOrStopped(CutShortTrial.Kind kind) {
        // Its thread also has a short stack, which makes all those errors cheaper.
        assertTimeoutPreemptively(Duration.ofMinutes(2), () -> {
            for (IndexKind index : IndexKind.values()) {
                failEachStep(kind, index, false);
                failEachStep(kind, index, true);
            }
        });
    }

    /** Most steps come in all four settings, so each is tried in two with a heap that stays full, and in two without. */
    private static void failEachStep(CutShortTrial.Kind kind, IndexKind index, boolean durable) throws Exception {
        boolean staysFull = durable == (index == IndexKind.HASH);
        int step = 0;
        for (; reaches(kind, index, durable, step, staysFull); step++) {
            if (LONG) {
                reaches(kind, index, durable, step, !staysFull);
            }
        }
        assertThat(step).as("steps").isPositive();
    }

    private static boolean reaches(
            CutShortTrial.Kind kind, IndexKind index, boolean durable, int step, boolean staysFull) throws Exception {
        Object trial = LOADER.loadClass(CutShortTrial.class.getName())
                .getConstructors()[0]
                .newInstance(kind.name(), index.name(), durable, step, staysFull);
        return (Boolean) ((Callable<?>) trial).call();
    }
}
