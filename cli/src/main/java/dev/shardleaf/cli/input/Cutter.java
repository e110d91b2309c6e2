package dev.shardleaf.cli.input;

import dev.shardleaf.cli.data.KeyValue;
import java.io.IOException;
import java.io.Reader;
import java.util.Arrays;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Cuts text into blocks of whole records, and counts its lines. Whether a line break ends a record depends on every
 * quote before it, so this is the one step that threads cannot share.
 */
final class Cutter {
    /** How much text the format, the header and the quoting are each settled from. */
    static final int HEAD_CHARS = 64 << 10;

    /** Leaves room for a row at the limit with a key, and with every character an escaped quote. */
    private static final int MAX_RECORD_CHARS = 2 * KeyValue.MAX_VALUE_BYTES + (1 << 16);

    private static final int READ_CHARS = 8 << 10;
    private static final int USUAL_CAPACITY = 2 * HEAD_CHARS;

    private final Reader in;
    private Dialect dialect = Dialect.JSON_LINES;

    /** Starts with what has been read and not dropped. */
    private char[] text = new char[USUAL_CAPACITY];

    private int length;
    private long line = 1;
    private boolean ended;

    /** Why the text ended early. It waits for the records before it, one of which may have an earlier fault. */
    private @Nullable LongFunction<Fault> failure;

    Cutter(Reader in) {
        this.in = in;
    }

    /** Returns the line on which the next block starts. */
    long line() {
        return line;
    }

    /** Cuts by this dialect from now on. Until then every line is a record. */
    void follow(Dialect other) {
        dialect = other;
    }

    /** Returns the start of what is left, without a last line that is cut short unless it is the only one. */
    String head() {
        while (length < HEAD_CHARS && !ended) {
            readMore();
        }
        String head = new String(text, 0, Math.min(length, HEAD_CHARS));
        int lastBreak = Math.max(head.lastIndexOf('\n'), head.lastIndexOf('\r'));
        return length < HEAD_CHARS || lastBreak < 0 ? head : head.substring(0, lastBreak + 1);
    }

    /** Returns the next records, about as many as fill the size, or null at the end. They last until they are dropped. */
    @Nullable
    Block peek(int size) {
        int end = 0;
        int breaksBeforeEnd = 0;
        int breaks = 0;
        int escapedQuote = -1;
        boolean inQuotes = false;
        boolean hasQuotes = dialect.quoting().encloses();
        for (int at = 0; readPast(at, end); ) {
            char[] chars = text;
            // The last character waits for the next, which says what a CR or a quote means.
            for (int to = ended ? length : length - 1; at < to; at++) {
                char c = chars[at];
                if (c == '\n' || (c == '\r' && after(at) != '\n')) {
                    breaks++;
                    if (!inQuotes) {
                        end = at + 1;
                        breaksBeforeEnd = breaks;
                    }
                    if (end >= size) {
                        return block(end, breaksBeforeEnd);
                    }
                } else if (c == '"' && hasQuotes && at != escapedQuote) {
                    if (inQuotes && after(at) == '"') {
                        escapedQuote = at + 1;
                    } else if (dialect.quoting() == Quoting.UNSETTLED && isDoubtful(at, inQuotes)) {
                        return end > 0 ? block(end, breaksBeforeEnd) : settleAndPeek(size);
                    } else {
                        inQuotes =
                                !inQuotes && startsField(at, dialect.quoting().dropsSpaces());
                    }
                }
            }
        }
        if (failure == null) {
            long unendedLine = end < length ? line + breaksBeforeEnd : 0;
            return length == 0 ? null : new Block(text, length, line, breaks, unendedLine, dialect);
        }
        if (end == 0) {
            throw failure.apply(line);
        }
        return block(end, breaksBeforeEnd);
    }

    /** Moves past the block that was just peeked at. */
    void drop(Block block) {
        length -= block.length();
        line += block.lineBreaks();
        char[] rest = text.length > USUAL_CAPACITY && length <= HEAD_CHARS ? new char[USUAL_CAPACITY] : text;
        System.arraycopy(text, block.length(), rest, 0, length);
        text = rest;
    }

    /** Drops the records before a line. */
    void skipTo(long wantedLine) {
        for (Block block; line < wantedLine && (block = peek(1)) != null; ) {
            drop(block);
        }
    }

    private Block block(int chars, int lineBreaks) {
        return new Block(text, chars, line, lineBreaks, 0, dialect);
    }

    private @Nullable Block settleAndPeek(int size) {
        dialect = dialect.with(new StrayQuotes(dialect).settle(head()));
        return peek(size);
    }

    /** Reads on, so that there is text from a place and one character more. Returns false if the text ends before it. */
    private boolean readPast(int at, int recordStart) {
        if (at - recordStart > MAX_RECORD_CHARS) {
            failure = Fault::tooLarge;
            return false;
        }
        while (at + 1 >= length && !ended) {
            readMore();
        }
        return at < length;
    }

    private char after(int at) {
        return at + 1 < length ? text[at + 1] : 0;
    }

    /** Returns whether some programs would take a quote to open or close a field, and others would not. */
    private boolean isDoubtful(int quote, boolean closes) {
        return closes
                ? after(quote) == ' '
                : startsField(quote, true) && (dialect.isOftenUnquoted() || !startsField(quote, false));
    }

    /** A quote anywhere else is only a character, as in {@code 3.5" disk}. To FastCSV, control characters are spaces. */
    private boolean startsField(int quote, boolean afterSpaces) {
        for (int at = quote - 1;
                at >= 0 && text[at] != dialect.delimiter() && text[at] != '\n' && text[at] != '\r';
                at--) {
            if (!afterSpaces || text[at] > ' ') {
                return false;
            }
        }
        return true;
    }

    private void readMore() {
        if (text.length - length < READ_CHARS) {
            // The steps are large because both arrays are on the heap during the last one.
            int larger = 4 * text.length;
            text = Arrays.copyOf(text, larger < KeyValue.MAX_VALUE_BYTES ? larger : MAX_RECORD_CHARS + USUAL_CAPACITY);
        }
        try {
            int count = in.read(text, length, READ_CHARS);
            ended = count < 0;
            length += Math.max(0, count);
        } catch (IOException e) {
            failure = at -> Fault.unreadable(at, e);
            ended = true;
        }
    }
}
