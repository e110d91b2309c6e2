package dev.shardleaf.it.limits;

import dev.shardleaf.cli.forks.SmallHeap;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Goes past the limits of {@code docs/limits.md} in a JVM with a small heap, which ends at once if that runs out. */
class LimitsIT {
    @Test
    void eachLimitIsRefusedQuicklyInASmallHeap(@TempDir Path directory) throws Exception {
        SmallHeap.assertSucceeds(PastTheLimits.class, PastTheLimits.HEAP_MEBIBYTES, directory);
    }
}
