package dev.shardleaf.cli;

import dev.shardleaf.BulkLoad.OnDuplicate;
import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.console.Progress;
import dev.shardleaf.cli.input.InputFile;
import dev.shardleaf.cli.input.InputOptions;
import dev.shardleaf.cli.input.InputOptions.Format;
import dev.shardleaf.cli.load.FileLoad;
import dev.shardleaf.cli.options.Checks;
import dev.shardleaf.cli.options.Converters;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say how to read a file. */
final class FileOptions {
    private static final int MAX_THREADS = 1024;

    @Option(
            names = "--key",
            paramLabel = "COLUMN",
            description = "FILE's key column: its name, or its number counting from 1.")
    @Nullable
    String keyColumn;

    @Option(names = "--no-header", description = "FILE's first line is data.")
    boolean noHeader;

    @Option(
            names = "--on-duplicate",
            paramLabel = "fail|first|last",
            converter = Converters.ToOnDuplicate.class,
            description = "Which row of a repeated key to keep. Default: fail, naming both lines.")
    @Nullable
    OnDuplicate onDuplicate;

    @Option(
            names = "--format",
            paramLabel = "csv|tsv|jsonl",
            converter = Converters.ToFormat.class,
            description = "The kind of file. Default: detected from FILE's name and first lines.")
    @Nullable
    Format format;

    @Option(
            names = "--delimiter",
            paramLabel = "CHAR",
            converter = Converters.ToDelimiter.class,
            description = "What separates the fields: one ASCII character, or the word tab. Default: detected.")
    @Nullable
    Character delimiter;

    @Option(
            names = "--encoding",
            paramLabel = "NAME",
            converter = Converters.ToEncoding.class,
            description = "The encoding of a file without a byte order mark, such as windows-1252. Default: UTF-8.")
    @Nullable
    Charset encoding;

    @Option(
            names = "--skip-lines",
            paramLabel = "N",
            description = "How many lines come before the header. Default: titles and comments are recognised.")
    @Nullable
    Integer skipLines;

    @Option(names = "--no-quotes", description = "Treat quotes as ordinary text.")
    boolean noQuotes;

    @Option(
            names = "--quotes",
            description = "Treat a quote at the start of a field as enclosing it. Default: detected.")
    boolean quotes;

    @Option(
            names = "--columns",
            paramLabel = "NAME",
            split = ",",
            description = "The columns of JSON Lines. Default: the members at the start of FILE.")
    @Nullable
    List<String> columns;

    @Option(
            names = "--threads",
            paramLabel = "N",
            description = "Threads that load FILE, at most one for each 24 MiB of heap. Default: one per core.")
    @Nullable
    Integer threads;

    boolean anyGiven() {
        return noHeader
                || noQuotes
                || quotes
                || Stream.of(keyColumn, onDuplicate, format, delimiter, encoding, skipLines, columns, threads)
                        .anyMatch(Objects::nonNull);
    }

    /** Opens the file, which the caller closes, and reads as far as its header. */
    FileLoad open(Path file, Progress progress) {
        if (keyColumn == null) {
            throw CommandException.badInput(
                    "Say which column of %s holds the key: --key NAME, or --key NUMBER from 1.".formatted(file));
        }
        if (columns != null && Set.copyOf(columns).size() < columns.size()) {
            throw CommandException.badInput("--columns has a name twice. Give each once.");
        }
        if (quotes && noQuotes) {
            throw CommandException.badInput("--quotes and --no-quotes contradict each other. Leave one out.");
        }
        int threadCount = Objects.requireNonNullElse(
                threads, Math.min(MAX_THREADS, Runtime.getRuntime().availableProcessors()));
        Checks.range("--threads", threadCount, 1, MAX_THREADS);
        Checks.range("--skip-lines", Objects.requireNonNullElse(skipLines, 0), 0, Integer.MAX_VALUE);
        var options = new InputOptions(
                keyColumn,
                !noHeader,
                (quotes || noQuotes) ? quotes : null,
                format,
                delimiter,
                encoding,
                skipLines,
                columns);
        return new FileLoad(
                new InputFile(file, options),
                Objects.requireNonNullElse(onDuplicate, OnDuplicate.FAIL),
                threadCount,
                progress);
    }
}
