package dev.shardleaf.cli.options;

import picocli.CommandLine.Option;

/** The speed limit of a command that moves partitions. */
public final class ThrottleOption {
    @Option(
            names = "--throttle",
            paramLabel = "SIZE",
            converter = Converters.ToBytes.class,
            description = "The most to move each second, such as 50m. Default: no limit.")
    long maxBytesPerSecond = Long.MAX_VALUE;

    public long maxBytesPerSecond() {
        return maxBytesPerSecond;
    }
}
