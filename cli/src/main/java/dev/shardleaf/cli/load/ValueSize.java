package dev.shardleaf.cli.load;

import dev.shardleaf.cli.console.Text;
import dev.shardleaf.cli.data.KeyValue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The sizes of generated values, both ends included. */
public record ValueSize(int minBytes, int maxBytes) {
    private static final Pattern RANGE = Pattern.compile("(\\d{1,9})(?:-(\\d{1,9}))?");

    /** Reads {@code MIN-MAX}, or one number for both. */
    public static ValueSize parse(String text) {
        Matcher range = RANGE.matcher(text);
        if (range.matches()) {
            int min = Integer.parseInt(range.group(1));
            int max = range.group(2) == null ? min : Integer.parseInt(range.group(2));
            if (min <= max && max <= KeyValue.MAX_VALUE_BYTES) {
                return new ValueSize(min, max);
            }
        }
        throw new IllegalArgumentException(Text.quote(text)
                + " is not a range of bytes. Give MIN-MAX, such as 140-240, with MIN <= MAX <= "
                + KeyValue.MAX_VALUE_BYTES + ".");
    }

    @Override
    public String toString() {
        return minBytes == maxBytes ? Integer.toString(minBytes) : minBytes + "-" + maxBytes;
    }
}
