package dev.shardleaf.cli.input;

/** Reads CSV as in RFC 4180, with any delimiter and line ending. A field is its exact text, spaces included. */
final class CsvParser extends Parser {
    private final byte delimiter;
    private final boolean quoted;
    private final boolean strict;

    /** A parser that is not strict makes what it can of misplaced quotes. */
    CsvParser(Dialect dialect, boolean strict) {
        this.strict = strict;
        delimiter = (byte) dialect.delimiter();
        quoted = dialect.quoted();
    }

    @Override
    boolean readRecord() {
        int start = at;
        readField();
        while (at < end && bytes[at] == delimiter) {
            at++;
            readField();
        }
        return fields.totalLength() > 0 && !isOnlySpaces(start);
    }

    private void readField() {
        if (quoted && at < end && bytes[at] == '"') {
            readQuoted();
            return;
        }
        readUnquoted(at);
    }

    private void readUnquoted(int start) {
        byte[] text = bytes;
        int to = at;
        while (to < end && text[to] != delimiter && !Scan.isBreak(text[to])) {
            to++;
        }
        fields.add(start, to);
        at = to;
    }

    private void readQuoted() {
        int start = ++at;
        int written = start;
        while (true) {
            int quote = Scan.nextQuote(bytes, at, end);
            if (quote == end && !strict) {
                readUnquoted(start);
                return;
            }
            if (quote == end) {
                throw fault("a quote is opened and never closed. Close it, and write a quote inside a field as \"\";"
                        + " or give --no-quotes if quotes are only characters.");
            }
            line += Scan.countBreaks(bytes, at, quote);
            if (written < at) {
                System.arraycopy(bytes, at, bytes, written, quote - at);
            }
            written += quote - at;
            at = quote + 1;
            if (at == end || bytes[at] != '"') {
                break;
            }
            bytes[written++] = bytes[at++];
        }
        if (atLineEnd() || bytes[at] == delimiter) {
            fields.add(start, written);
        } else if (!strict) {
            readUnquoted(start);
        } else {
            throw fault("text follows a closing quote. Write a quote inside a field as \"\", and look for one that is"
                    + " never closed; or give --delimiter, or --no-quotes if quotes are only characters.");
        }
    }

    /** Editors leave such lines. In quotes, spaces are meant. */
    private boolean isOnlySpaces(int start) {
        for (int i = start; i < at; i++) {
            if (bytes[i] != ' ' && bytes[i] != '\t') {
                return false;
            }
        }
        return true;
    }
}
