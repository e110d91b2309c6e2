package dev.shardleaf.cli.input;

import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.data.Row;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Cuts text into blocks of whole records, and counts its lines. Whether a line break ends a record depends on every
 * quote before it, so this is the one step that threads cannot share; it only hops from quote to quote.
 */
final class Cutter {
    /** Leaves room for a row at the limit with a key, and with every character an escaped quote. */
    private static final int MAX_RECORD_BYTES = 2 * Row.MAX_VALUE_BYTES + (1 << 16);

    private final InputStream in;

    /** Holds what was read and not handed out, from {@link #unreadFrom} to its end. */
    private byte[] unread = {};

    private int unreadFrom;
    private long line = 1;
    private boolean ended;

    /** Kept until the records before it are handed out, because one of those may have an earlier fault. */
    private @Nullable IOException failure;

    Cutter(InputStream in) {
        this.in = in;
    }

    /** Returns the line on which the next block starts. */
    long line() {
        return line;
    }

    /** Returns the next bytes without taking them; fewer than asked for only at the end. */
    byte[] peek(int count) {
        var block = new Block(count);
        fill(block);
        pushBack(block.bytes, 0, block.length);
        return Arrays.copyOf(block.bytes, block.length);
    }

    /** Fills the block with one record or more, or returns false at the end. */
    boolean next(Block block, Dialect dialect) {
        block.clear();
        block.firstLine = line;
        int cut = fillAndCut(block, dialect);
        pushBack(block.bytes, cut, block.length);
        block.length = cut;
        line += Scan.countBreaks(block.bytes, 0, cut);
        return cut > 0;
    }

    /** Takes back the last block, from the start of one of its lines on. */
    void putBack(Block block, int from) {
        pushBack(block.bytes, from, block.length);
        line = block.firstLine + Scan.countBreaks(block.bytes, 0, from);
    }

    /** Drops everything before a line, whatever quotes it holds. */
    void skipTo(long wantedLine) {
        var block = new Block(Sniffer.HEAD_BYTES);
        while (line < wantedLine && next(block, Dialect.JSON_LINES)) {
            int at = 0;
            for (long skipped = block.firstLine; skipped < wantedLine && at < block.length; skipped++) {
                while (at < block.length && !Scan.isBreak(block.bytes[at])) {
                    at++;
                }
                at = Scan.afterBreak(block.bytes, at, block.length);
            }
            putBack(block, at);
        }
    }

    private int fillAndCut(Block block, Dialect dialect) {
        while (true) {
            boolean last = !fill(block);
            int cut = last && failure == null ? block.length : lastRecordEnd(block.bytes, block.length, dialect);
            if (cut == 0 && last && failure != null) {
                throw new Fault(
                        line,
                        "the rest cannot be read: %s. The file may be damaged or cut short."
                                .formatted(CommandException.reason(failure)));
            }
            if (cut > 0 || last) {
                return cut;
            }
            if (block.length == MAX_RECORD_BYTES) {
                throw Fault.tooLarge(line);
            }
            int doubled = 2 * block.length;
            block.bytes = Arrays.copyOf(block.bytes, doubled < Row.MAX_VALUE_BYTES ? doubled : MAX_RECORD_BYTES);
        }
    }

    /** Returns false if the text ended before the block was full. */
    private boolean fill(Block block) {
        int kept = Math.min(unread.length - unreadFrom, block.bytes.length - block.length);
        System.arraycopy(unread, unreadFrom, block.bytes, block.length, kept);
        unreadFrom += kept;
        block.length += kept;
        while (block.length < block.bytes.length && !ended) {
            try {
                // The JDK reads through a native buffer as large as the request, which it then keeps for the thread.
                int count = in.read(block.bytes, block.length, Math.min(block.bytes.length - block.length, 1 << 20));
                ended = count < 0;
                block.length += Math.max(0, count);
            } catch (IOException e) {
                failure = e;
                ended = true;
            }
        }
        return block.length == block.bytes.length;
    }

    private void pushBack(byte[] bytes, int from, int to) {
        int count = to - from;
        if (count > unreadFrom) {
            int kept = unread.length - unreadFrom;
            byte[] larger = new byte[count + kept];
            System.arraycopy(unread, unreadFrom, larger, count, kept);
            unread = larger;
            unreadFrom = count;
        }
        unreadFrom -= count;
        System.arraycopy(bytes, from, unread, unreadFrom, count);
    }

    /** Returns the position after the last line break that is outside quotes, or 0. */
    private static int lastRecordEnd(byte[] bytes, int length, Dialect dialect) {
        int end = length > 0 && bytes[length - 1] == '\r' ? length - 1 : length; // Its LF may be yet to come.
        int recordEnd = 0;
        for (int outside = 0; outside < end; ) {
            int opening = dialect.quoted() ? openingQuote(bytes, outside, end, dialect.delimiter()) : end;
            for (int at = opening; at > outside; at--) {
                if (Scan.isBreak(bytes[at - 1])) {
                    recordEnd = at;
                    break;
                }
            }
            outside = opening == end ? end : closingQuote(bytes, opening + 1, end) + 1;
        }
        return recordEnd;
    }

    /** A quote anywhere but at the start of a field is only a character, as in {@code 3.5" disk}. */
    private static int openingQuote(byte[] bytes, int from, int end, char delimiter) {
        int at = Scan.nextQuote(bytes, from, end);
        while (at > 0 && at < end && bytes[at - 1] != delimiter && !Scan.isBreak(bytes[at - 1])) {
            at = Scan.nextQuote(bytes, at + 1, end);
        }
        return at;
    }

    private static int closingQuote(byte[] bytes, int from, int end) {
        int at = Scan.nextQuote(bytes, from, end);
        while (at + 1 < end && bytes[at + 1] == '"') {
            at = Scan.nextQuote(bytes, at + 2, end);
        }
        return at;
    }
}
