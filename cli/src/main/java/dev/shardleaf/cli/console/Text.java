package dev.shardleaf.cli.console;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.HexFormat;
import java.util.Locale;

/** The small pieces of messages and results. A user's text is quoted, so that it stays text wherever we write it. */
public final class Text {
    private static final int MAX_QUOTED_CHARACTERS = 80;
    private static final int MAX_QUOTED_NAMES = 20;

    private Text() {}

    /** Quotes text for a message: one short line, with nothing that a terminal would act on. */
    public static String quote(String text) {
        boolean cut = text.codePointCount(0, text.length()) > MAX_QUOTED_CHARACTERS;
        String shown = cut ? text.substring(0, text.offsetByCodePoints(0, MAX_QUOTED_CHARACTERS)) + "..." : text;
        return Json.toString(json -> json.writeString(shown));
    }

    /** Quotes the first few of some names, and counts the rest. */
    public static String quoteAll(Collection<String> names) {
        String rest = names.size() > MAX_QUOTED_NAMES ? " and " + (names.size() - MAX_QUOTED_NAMES) + " more" : "";
        return names.stream().limit(MAX_QUOTED_NAMES).map(Text::quote).collect(joining(", ", "", rest));
    }

    /** Returns a constant's name in small letters, with spaces. */
    public static String words(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }

    public static String digest(long digest) {
        return HexFormat.of().toHexDigits(digest);
    }

    /** Returns a line of a result, to follow its summary. */
    public static String line(String label, String value) {
        return String.format(Locale.ROOT, "%n  %-18s%s", label, value);
    }
}
