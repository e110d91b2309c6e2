package dev.shardleaf.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.console.Progress;
import dev.shardleaf.cli.data.KeyValue;
import dev.shardleaf.cli.data.Layout;
import dev.shardleaf.cli.input.InputOptions.Format;
import dev.shardleaf.core.internal.row.RowBuffer;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;

/** Reads content as the command would, with blocks of any size, and gives back its rows in the order of their lines. */
final class Reader {
    private final Path dir;
    private String name = "in.csv";
    private String key = "id";
    private boolean hasHeader = true;
    private Boolean quotes;
    private Format format;
    private Character delimiter;
    private Charset encoding;
    private Integer skipLines;
    private List<String> columns;

    /** Takes options as on the command line, and a file name. */
    Reader(Path dir, String options) {
        this.dir = dir;
        for (var words = new ArrayDeque<>(List.of(options.split(" ", -1))); !words.isEmpty(); ) {
            String word = words.pop();
            switch (word) {
                case "" -> {}
                case "--key" -> key = words.pop();
                case "--no-header" -> hasHeader = false;
                case "--no-quotes" -> quotes = false;
                case "--quotes" -> quotes = true;
                case "--format" -> format = Format.valueOf(words.pop());
                case "--delimiter" -> delimiter = words.pop().charAt(0);
                case "--encoding" -> encoding = Charset.forName(words.pop());
                case "--skip-lines" -> skipLines = Integer.valueOf(words.pop());
                case "--columns" -> columns = List.of(words.pop().split(",", -1));
                default -> name = word;
            }
        }
    }

    InputFile open(byte[] content) throws IOException {
        return new InputFile(
                Files.write(dir.resolve(name), content),
                new InputOptions(key, hasHeader, quotes, format, delimiter, encoding, skipLines, columns));
    }

    List<List<String>> rows(String text) throws IOException {
        return rows(text.getBytes(UTF_8));
    }

    /** Returns the rows with a slash between them, and a bar between their fields. */
    String joinedRows(String text) throws IOException {
        return rows(text).stream().map(row -> String.join("|", row)).collect(joining("/"));
    }

    /** Checks that tiny blocks on several threads give what one block does. */
    List<List<String>> rows(byte[] content) throws IOException {
        Map<Long, List<String>> rows = rowsByLine(content, 1, 1 << 16);
        assertThat(rowsByLine(content, 3, 5)).isEqualTo(rows);
        return List.copyOf(rows.values());
    }

    /** Returns the message, which must be the same however the file is cut. */
    String refusal(byte[] content) {
        String message = refusal(content, 1, 1 << 16);
        assertThat(refusal(content, 3, 5)).isEqualTo(message);
        return message;
    }

    String refusal(byte[] content, int threads, int blockChars) {
        CommandException refusal =
                catchThrowableOfType(CommandException.class, () -> rowsByLine(content, threads, blockChars));
        assertThat(refusal).returns(CommandException.BAD_INPUT, CommandException::exitStatus);
        return refusal.getMessage();
    }

    Map<Long, List<String>> rowsByLine(byte[] content, int threads, int blockChars) throws IOException {
        try (InputFile file = open(content)) {
            return rowsByLine(file, threads, blockChars);
        }
    }

    static Map<Long, List<String>> rowsByLine(InputFile file, int threads, int blockChars) {
        var rows = new ConcurrentSkipListMap<Long, List<String>>();
        var progress = new Progress(new PrintWriter(new StringWriter()), false);
        assertThat(file.read(threads, blockChars, () -> new Collector(file.layout(), new RowBuffer(), rows), progress))
                .isEqualTo(rows.size());
        return rows;
    }

    private record Collector(Layout layout, RowBuffer rows, Map<Long, List<String>> byLine) implements RowSink {
        @Override
        public int maxKeyBytes() {
            return 1024;
        }

        @Override
        public void take(long line) {
            byLine.put(line, layout.decode(new KeyValue(rows.key(0), rows.value(0))));
            rows.clear();
        }
    }
}
