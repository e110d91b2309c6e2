package dev.shardleaf.cli.input;

import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.console.Progress;
import dev.shardleaf.cli.console.Text;
import dev.shardleaf.cli.data.Layout;
import dev.shardleaf.cli.data.Layout.KeyType;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A file whose columns are known and whose rows are yet to be read. Any fault ends the command, and names its line. */
public final class InputFile implements AutoCloseable {
    private static final int BLOCK_CHARS = 64 << 10;

    private final Source source;
    private final Cutter cutter;
    private final InputOptions options;
    private Dialect dialect;
    private long firstLine;
    private RowShape shape;

    /** Opens a file, or standard input for {@code -}, and reads as far as its header. */
    public InputFile(Path file, InputOptions options) {
        this.options = options;
        source = new Source(file, options.encoding());
        cutter = new Cutter(source.text());
        try {
            dialect = new Sniffer(cutter, options, file.toString()).sniff();
            cutter.follow(dialect);
            readColumns();
            List<String> columns = dialect.columns();
            int keyIndex = Columns.findKey(columns, options, firstLine);
            var layout = new Layout(columns, dialect.json() || options.hasHeader(), keyIndex, KeyType.TEXT);
            shape = new RowShape(layout, inOrder(columns));
        } catch (RuntimeException e) {
            source.close();
            throw e instanceof Fault fault ? fault.in(name()) : e;
        } catch (OutOfMemoryError e) {
            source.close();
            throw heapTooSmall();
        }
    }

    public static boolean isStandardInput(Path file) {
        return file.toString().equals("-");
    }

    public String name() {
        return source.name();
    }

    /** Names the file and how it is read, so that the user can see what was assumed. */
    public String description() {
        String start = options.hasHeader() && !dialect.json() ? "header on" : "rows from";
        return "%s (%s, %s line %d)"
                .formatted(
                        name(),
                        dialect.json() ? "JSON Lines" : "delimiter " + Dialect.nameOf(dialect.delimiter()),
                        start,
                        firstLine);
    }

    public Layout layout() {
        return shape.layout();
    }

    /**
     * Makes the rows follow an existing table's layout. The file must have the same key and columns, in any order. JSON
     * Lines may leave some out, unnamed columns at the end may differ, and a file without a header is matched by
     * position.
     */
    public void conformTo(Layout wanted, String table) {
        Layout own = shape.layout();
        int[] places;
        boolean sameKey;
        if (dialect.json()) {
            places = wanted.columns().containsAll(own.columns()) ? inOrder(wanted.columns()) : null;
            sameKey = own.keyName().equals(wanted.keyName());
        } else {
            places = Columns.match(
                    own.hasHeader()
                            ? wanted.columns()
                            : Layout.numbers(wanted.columns().size()),
                    own.columns());
            sameKey = places != null && places[wanted.keyIndex()] == own.keyIndex();
        }
        if (places == null || !sameKey) {
            throw CommandException.badInput(
                    "Table %s has %s, but %s has %s. Make them agree, or load into another --table."
                            .formatted(Text.quote(table), describe(wanted), name(), describe(own)));
        }
        shape = new RowShape(wanted, places);
        if (dialect.json()) {
            cutter.follow(dialect.with(wanted.columns()));
        }
    }

    /** Hands each row to the sink of one of several threads, and returns how many there were. */
    public long read(int threads, Supplier<RowSink> sinks, Progress progress) {
        return read(threads, BLOCK_CHARS, sinks, progress);
    }

    long read(int threads, int blockChars, Supplier<RowSink> sinks, Progress progress) {
        var reading = new Reading(cutter, shape, rows -> {
            double fraction = source.fractionRead();
            progress.count(rows, fraction == 0 ? 0 : Math.round(rows / fraction));
        });
        try {
            return reading.run(threads, blockChars, sinks);
        } catch (Fault fault) {
            throw fault.in(name());
        } catch (OutOfMemoryError e) {
            throw heapTooSmall();
        }
    }

    @Override
    public void close() {
        source.close();
    }

    /** Completes the dialect from the first record. The cutter keeps all but a header. */
    private void readColumns() {
        if (options.columns() != null && !dialect.json()) {
            throw CommandException.badInput("--columns is for JSON Lines, and " + name() + " is read as CSV.");
        }
        for (Block block; (block = cutter.peek(dialect.json() ? Cutter.HEAD_CHARS : 1)) != null; cutter.drop(block)) {
            List<String> found = dialect.json() ? JsonRecords.membersOf(block) : CsvRecords.fieldsOf(block);
            if (found != null) {
                firstLine = block.firstLine();
                if (dialect.json()) {
                    found = Objects.requireNonNullElse(options.columns(), found);
                } else if (options.hasHeader()) {
                    cutter.drop(block);
                } else {
                    found = Layout.numbers(
                            Math.max(found.size(), dialect.columns().size()));
                }
                dialect = block.dialect().with(found);
                cutter.follow(dialect);
                return;
            }
        }
        throw CommandException.badInput(name() + " is empty: it has no line with the key column.");
    }

    private CommandException heapTooSmall() {
        return CommandException.failed(
                "Java's heap is too small for the longest rows of %s. Raise it, as with JAVA_TOOL_OPTIONS=-Xmx320m."
                        .formatted(name()));
    }

    private static int[] inOrder(List<String> columns) {
        return IntStream.range(0, columns.size()).toArray();
    }

    private static String describe(Layout layout) {
        return "the columns " + Text.quoteAll(layout.columns()) + " with the key " + Text.quote(layout.keyName());
    }
}
