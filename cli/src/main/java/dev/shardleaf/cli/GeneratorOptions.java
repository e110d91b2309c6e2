package dev.shardleaf.cli;

import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.data.RowSource;
import dev.shardleaf.cli.load.GeneratedSource;
import dev.shardleaf.cli.load.ValueSize;
import dev.shardleaf.cli.options.Converters;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say what to generate when there is no file. */
final class GeneratorOptions {
    private static final long DEFAULT_ENTRIES = 2_000_000;
    private static final ValueSize DEFAULT_VALUE_SIZE = new ValueSize(140, 240);

    @Option(
            names = "--entries",
            paramLabel = "N",
            description = "How many entries to generate, with 8-byte keys. Default: " + DEFAULT_ENTRIES + ".")
    @Nullable
    Long entries;

    @Option(
            names = "--value-size",
            paramLabel = "MIN-MAX",
            converter = Converters.ToValueSize.class,
            description = "The bytes of each generated value. Default: 140-240.")
    @Nullable
    ValueSize valueSize;

    boolean anyGiven() {
        return entries != null || valueSize != null;
    }

    RowSource open(long maxMemoryBytes) {
        long count = Objects.requireNonNullElse(entries, DEFAULT_ENTRIES);
        ValueSize size = Objects.requireNonNullElse(valueSize, DEFAULT_VALUE_SIZE);
        if (count < 0) {
            throw CommandException.badInput("--entries is %s. Give 0 or more.".formatted(count));
        }
        if (count > maxMemoryBytes / (Long.BYTES + size.minBytes())) {
            throw CommandException.outOfRoom(maxMemoryBytes);
        }
        return new GeneratedSource(count, size);
    }
}
