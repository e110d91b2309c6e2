package dev.shardleaf.cli.options;

import com.sun.management.OperatingSystemMXBean;
import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.console.Sizes;
import java.lang.management.ManagementFactory;

/** The checks and defaults of options that several commands have. */
public final class Checks {
    private static final long MIN_MEMORY_BYTES = 1 << 20;

    private Checks() {}

    public static void range(String option, int value, int min, int max) {
        if (value < min || value > max) {
            throw CommandException.badInput(
                    "%s is %s. Give a number from %s to %s.".formatted(option, value, min, max));
        }
    }

    public static void maxMemory(long bytes) {
        if (bytes < MIN_MEMORY_BYTES) {
            throw CommandException.badInput("--max-memory is %s. Give at least %s, with a unit as in 512m or 4g."
                    .formatted(Sizes.format(bytes), Sizes.format(MIN_MEMORY_BYTES)));
        }
    }

    public static long defaultMaxMemory() {
        return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize() / 4;
    }
}
