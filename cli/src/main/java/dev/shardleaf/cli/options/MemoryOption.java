package dev.shardleaf.cli.options;

import picocli.CommandLine.Option;

/** The memory cap of a command that opens one store. */
public final class MemoryOption {
    @Option(
            names = "--max-memory",
            paramLabel = "SIZE",
            converter = Converters.ToBytes.class,
            description = "The page memory, such as 4g. Default: a quarter of the machine's memory.")
    long maxBytes = Checks.defaultMaxMemory();

    public long maxBytes() {
        return maxBytes;
    }
}
