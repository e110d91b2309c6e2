package dev.shardleaf.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardleaf.cli.console.Text;
import java.util.HexFormat;

/** Reads JSON values as in RFC 8259, each within its line. */
abstract class JsonText extends Parser {
    private static final int MAX_DEPTH = 256;
    private static final String ESCAPES = "\"\\/bfnrt";
    private static final String ESCAPED = "\"\\/\b\f\n\r\t";
    private static final int END = -1;

    /** Returns the next byte that is not white space, without taking it. */
    final int peek() {
        while (at < end && (bytes[at] == ' ' || bytes[at] == '\t')) {
            at++;
        }
        return current();
    }

    /** Takes the next byte that is not white space, if it is the wanted one. */
    final boolean take(char wanted) {
        return peek() == wanted && takeHere(wanted);
    }

    final void expect(char wanted) {
        if (!take(wanted)) {
            throw unexpected("'" + wanted + "'");
        }
    }

    final Fault unexpected(String wanted) {
        return fault("this is not one whole JSON object: %s. Write each object on a line of its own."
                .formatted(atLineEnd() ? "the line ends before " + wanted : wanted + " is missing" + near()));
    }

    /** Passes a string whose opening quote is taken. Returns where its text ends, with escapes undone if asked for. */
    final int readString(boolean unescape) {
        int written = at;
        while (!takeHere('"')) {
            if (current() < ' ') {
                throw atLineEnd()
                        ? unexpected("a closing quote")
                        : fault("a string holds a control character, which JSON forbids. Write it as an escape.");
            }
            if (takeHere('\\')) {
                int codePoint = readEscape();
                written = unescape ? writeUtf8(codePoint, written) : at;
            } else {
                bytes[written++] = bytes[at++];
            }
        }
        return written;
    }

    /** Passes any value, and changes nothing. */
    final void skipValue(int depth) {
        if (depth > MAX_DEPTH) {
            throw fault("a value is nested more than %d deep. Flatten it.".formatted(MAX_DEPTH));
        }
        if (take('"')) {
            readString(false);
        } else if (take('{')) {
            skipItems('}', depth);
        } else if (take('[')) {
            skipItems(']', depth);
        } else if (!takeWord("true") && !takeWord("false") && !takeWord("null")) {
            skipNumber();
        }
    }

    final boolean takeWord(String word) {
        for (int i = 0; i < word.length(); i++) {
            if (at + i == end || bytes[at + i] != word.charAt(i)) {
                return false;
            }
        }
        at += word.length();
        return true;
    }

    private void skipItems(char closing, int depth) {
        if (take(closing)) {
            return;
        }
        do {
            if (closing == '}') {
                expect('"');
                readString(false);
                expect(':');
            }
            skipValue(depth + 1);
        } while (take(','));
        expect(closing);
    }

    private void skipNumber() {
        takeHere('-');
        if (!takeHere('0')) {
            skipDigits("a value");
        }
        if (takeHere('.')) {
            skipDigits("a digit");
        }
        if (takeHere('e') || takeHere('E')) {
            at += current() == '+' || current() == '-' ? 1 : 0;
            skipDigits("a digit");
        }
    }

    private void skipDigits(String wanted) {
        int start = at;
        while (current() >= '0' && current() <= '9') {
            at++;
        }
        if (at == start) {
            throw unexpected(wanted);
        }
    }

    private int readEscape() {
        int kind = ESCAPES.indexOf(current());
        if (kind >= 0) {
            at++;
            return ESCAPED.charAt(kind);
        }
        char first = readHexEscape();
        if (!Character.isSurrogate(first)) {
            return first;
        }
        char second = takeHere('\\') && current() == 'u' ? readHexEscape() : 0;
        if (!Character.isSurrogatePair(first, second)) {
            throw fault("a string has half a surrogate pair, which is not text. Mend the escape.");
        }
        return Character.toCodePoint(first, second);
    }

    private char readHexEscape() {
        if (!takeHere('u')) {
            throw unexpected("a known escape");
        }
        int unit = 0;
        for (int i = 0; i < 4; i++, at++) {
            if (!HexFormat.isHexDigit(current())) {
                throw unexpected("a hex digit");
            }
            unit = unit << 4 | HexFormat.fromHexDigit(current());
        }
        return (char) unit;
    }

    private int writeUtf8(int codePoint, int to) {
        int trailing = codePoint < 0x80 ? 0 : codePoint < 0x800 ? 1 : codePoint < 0x10000 ? 2 : 3;
        bytes[to] = (byte) (trailing == 0 ? codePoint : (0xFF80 >> trailing) | (codePoint >> (6 * trailing)));
        for (int i = 1; i <= trailing; i++) {
            bytes[to + i] = (byte) (0x80 | ((codePoint >> (6 * (trailing - i))) & 0x3F));
        }
        return to + 1 + trailing;
    }

    private boolean takeHere(char wanted) {
        boolean found = current() == wanted;
        at += found ? 1 : 0;
        return found;
    }

    private int current() {
        return at < end ? Byte.toUnsignedInt(bytes[at]) : END;
    }

    private String near() {
        int to = at;
        while (to < Math.min(end, at + 20) && !Scan.isBreak(bytes[to])) {
            to++;
        }
        return " before " + Text.quote(new String(bytes, at, to - at, UTF_8));
    }
}
