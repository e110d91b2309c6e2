package dev.shardleaf.cli.options;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import picocli.CommandLine.Option;

/** The memory cap of each store that a command opens. */
public final class MemoryOption {
    @Option(
            names = "--max-memory",
            paramLabel = "SIZE",
            converter = Converters.ToMemory.class,
            description = "The cap on a store's memory, such as 512m or 1.5g, and at least 1m."
                    + " Units are powers of 1024. Default: a quarter of the machine's memory.")
    long maxBytes =
            ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize() / 4;

    public long maxBytes() {
        return maxBytes;
    }
}
