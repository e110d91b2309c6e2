package dev.shardleaf.cli.input;

import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.console.Progress;
import dev.shardleaf.cli.console.Text;
import dev.shardleaf.cli.data.Layout;
import dev.shardleaf.cli.data.Layout.KeyType;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A file whose columns are known and whose rows are yet to be read. Any fault ends the command, and names its line. */
public final class InputFile implements AutoCloseable {
    private static final int BLOCK_BYTES = 256 << 10;

    private final Source source;
    private final Cutter cutter;
    private final InputOptions options;
    private final Dialect dialect;
    private final long firstLine;
    private RowShape shape;

    /** Opens a file, or standard input for {@code -}, and reads as far as its header. */
    public InputFile(Path file, InputOptions options) {
        this.options = options;
        source = new Source(file, options.encoding());
        cutter = new Cutter(source.text());
        try {
            dialect = new Sniffer(cutter, options, file.toString()).sniff();
            Parser start = readStart();
            firstLine = start.fields.line();
            List<String> columns = start instanceof JsonParser json ? jsonColumns(json) : csvColumns(start.fields);
            int keyIndex = Columns.findKey(columns, options, firstLine);
            var layout = new Layout(columns, dialect.json() || options.hasHeader(), keyIndex, KeyType.TEXT);
            shape = new RowShape(layout, inOrder(columns), dialect, firstLine);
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
     * Has the rows take a table's layout, if they can. The file must have the same key and columns, in any order; JSON
     * may leave some out, and a file without a header goes by position.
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
        shape = new RowShape(wanted, places, dialect, firstLine);
    }

    /** Hands each row to the sink of one of several threads, and returns how many there were. */
    public long read(int threads, Supplier<RowSink> sinks, Progress progress) {
        return read(threads, BLOCK_BYTES, sinks, progress);
    }

    long read(int threads, int blockBytes, Supplier<RowSink> sinks, Progress progress) {
        var reading = new Reading(cutter, dialect, shape, rows -> {
            double fraction = source.fractionRead();
            progress.count(rows, fraction == 0 ? 0 : Math.round(rows / fraction));
        });
        try {
            return reading.run(threads, blockBytes, sinks);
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

    /** Returns a parser that has read the first record. The cutter keeps all but a header. */
    private Parser readStart() {
        if (options.columns() != null && !dialect.json()) {
            throw CommandException.badInput("--columns is for JSON Lines, and " + name() + " is read as CSV.");
        }
        Parser parser = dialect.json() ? new JsonParser(List.of(), true) : new CsvParser(dialect, true);
        for (var block = new Block(Sniffer.HEAD_BYTES); cutter.next(block, dialect); ) {
            parser.start(block.copy());
            if (parser.next()) {
                cutter.putBack(block, options.hasHeader() && !dialect.json() ? parser.at : 0);
                return parser;
            }
        }
        throw CommandException.badInput(name() + " is empty: it has no line with the key column.");
    }

    private List<String> csvColumns(Fields first) {
        return options.hasHeader() ? first.texts() : Layout.numbers(first.count());
    }

    /** Objects may leave members out, so all those of the first block count. */
    private List<String> jsonColumns(JsonParser parser) {
        if (options.columns() != null) {
            return options.columns();
        }
        try {
            while (parser.next()) {
                // Each record adds the members that are new.
            }
        } catch (Fault later) {
            // The rows are read again, and then an earlier fault may come first.
        }
        return parser.columns();
    }

    private CommandException heapTooSmall() {
        return CommandException.failed(
                "Java's heap is too small for the longest rows of %s. Raise it, as with JAVA_TOOL_OPTIONS=-Xmx192m."
                        .formatted(name()));
    }

    private static int[] inOrder(List<String> columns) {
        return IntStream.range(0, columns.size()).toArray();
    }

    private static String describe(Layout layout) {
        return "the columns " + Text.quoteAll(layout.columns()) + " with the key " + Text.quote(layout.keyName());
    }
}
