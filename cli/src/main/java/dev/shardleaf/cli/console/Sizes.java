package dev.shardleaf.cli.console;

import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and writes amounts the same way in every locale. */
public final class Sizes {
    private static final String UNITS = "KMGT";
    private static final int BITS_PER_UNIT = 10;
    private static final Pattern SIZE = Pattern.compile("(\\d+(?:\\.\\d+)?) ?(?:([KMGT])I?)?B?");

    private Sizes() {}

    /** Reads bytes as in {@code 4096}, {@code 512m} or {@code 1.5GiB}. Every unit is a power of 1,024. */
    public static long parse(String text) {
        Matcher size = SIZE.matcher(text.toUpperCase(Locale.ROOT));
        if (size.matches()) {
            int unit = size.group(2) == null ? 0 : UNITS.indexOf(size.group(2)) + 1;
            double bytes = Math.scalb(Double.parseDouble(size.group(1)), unit * BITS_PER_UNIT);
            if (bytes >= 1 && bytes < 0x1p63) {
                return (long) bytes;
            }
        }
        throw new IllegalArgumentException(
                "%s is not a size. Give one above zero, such as 512m or 4g.".formatted(Text.quote(text)));
    }

    public static String format(long bytes) {
        int unit = Math.min(UNITS.length(), (Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes | 1)) / BITS_PER_UNIT);
        var digits = new DecimalFormat("0.#", DecimalFormatSymbols.getInstance(Locale.ROOT));
        return digits.format(Math.scalb((double) bytes, -unit * BITS_PER_UNIT))
                + (unit == 0 ? " bytes" : " " + UNITS.charAt(unit - 1) + "iB");
    }

    /** Writes a count with its thousands grouped. */
    public static String count(long count) {
        return String.format(Locale.ROOT, "%,d", count);
    }
}
