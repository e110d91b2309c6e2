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
        return json(cut ? text.substring(0, text.offsetByCodePoints(0, MAX_QUOTED_CHARACTERS)) + "..." : text);
    }

    /** Quotes the first few of some names, and counts the rest. */
    public static String quoteAll(Collection<String> names) {
        String rest = names.size() > MAX_QUOTED_NAMES ? " and " + (names.size() - MAX_QUOTED_NAMES) + " more" : "";
        return names.stream().limit(MAX_QUOTED_NAMES).map(Text::quote).collect(joining(", ", "", rest));
    }

    /** Returns text as a JSON string that holds no control character and nothing that could pass for a line end. */
    public static String json(String text) {
        var json = new StringBuilder(text.length() + 2).append('"');
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            switch (c) {
                case '"', '\\' -> json.append('\\').append(c);
                case '\n' -> json.append("\\n");
                case '\r' -> json.append("\\r");
                case '\t' -> json.append("\\t");
                default -> {
                    if (Character.isISOControl(c) || c == 0x2028 || c == 0x2029) {
                        json.append("\\u").append(HexFormat.of().toHexDigits(c));
                    } else {
                        json.append(c);
                    }
                }
            }
        }
        return json.append('"').toString();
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
