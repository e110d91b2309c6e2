package dev.shardleaf.it.cli;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** Makes up CSV files from a seed. It quotes as RFC 4180 says, and shares no code with the command line. */
final class GeneratedCsv {
    private static final List<String> SYLLABLES =
            List.of("ka", "lor", "min", "tu", "vel", "ré", "ñu", "ø", "ğa", "ḩī", "ộ", "l'a", "u’i", "o-ba", "a (b)");

    private static final List<String> AWKWARD_PIECES = List.of(
            "",
            "plain",
            "00420",
            " padded ",
            ",",
            "left, right",
            "\"",
            "a \"quoted\" word",
            "\n",
            "two\nlines",
            "\r\n",
            "\"\n\"",
            "{\"sizes\": [1.5, 2], \"unit\": \"cm\"}",
            "back\\slash",
            "ŋé",
            "葉",
            "🍃");

    private GeneratedCsv() {}

    /**
     * Returns a gazetteer whose last column is unique. Names repeat, have accents, and may start with an apostrophe. Some fields are
     * empty, and only those with a comma are quoted.
     */
    static String places(long seed, int count) {
        SplittableRandom random = new SplittableRandom(seed);
        StringBuilder csv = new StringBuilder("place,land,district,id\n");
        int id = 0;
        for (int row = 0; row < count; row++) {
            String place = (random.nextInt(500) == 0 ? "'t " : "") + name(random);
            String land = name(random) + (random.nextInt(25) == 0 ? ", Isles of" : "");
            String district = random.nextInt(200) == 0 ? "" : name(random) + " " + name(random);
            id += 1 + random.nextInt(400);
            csv.append(String.join(",", place, field(land, false), district, Integer.toString(id)));
            csv.append('\n');
        }
        return csv.toString();
    }

    /** Returns rows whose first column is unique. Any column may have commas, quotes, line breaks, JSON and wide characters. */
    static List<Map<String, String>> awkwardRows(long seed, int count) {
        SplittableRandom random = new SplittableRandom(seed);
        List<Map<String, String>> rows = new ArrayList<>();
        for (int number = 0; number < count; number++) {
            Map<String, String> row = new LinkedHashMap<>();
            row.put("key", number + ":" + some(AWKWARD_PIECES, random));
            row.put("middle", some(AWKWARD_PIECES, random));
            row.put("last", some(AWKWARD_PIECES, random));
            rows.add(row);
        }
        return rows;
    }

    /** Writes a header and the rows, with no line end after the last. Some fields are quoted without need. */
    static String write(List<Map<String, String>> rows, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        StringBuilder csv = new StringBuilder(String.join(",", rows.get(0).keySet()));
        for (Map<String, String> row : rows) {
            csv.append('\n');
            csv.append(row.values().stream()
                    .map(text -> field(text, random.nextInt(3) == 0))
                    .collect(joining(",")));
        }
        return csv.toString();
    }

    private static String field(String text, boolean alwaysQuoted) {
        boolean quoted = alwaysQuoted || text.chars().anyMatch(c -> ",\"\r\n".indexOf(c) >= 0);
        return quoted ? '"' + text.replace("\"", "\"\"") + '"' : text;
    }

    private static String name(SplittableRandom random) {
        return (char) ('A' + random.nextInt(26)) + some(SYLLABLES, random);
    }

    /** Joins one to three pieces. */
    private static String some(List<String> pieces, SplittableRandom random) {
        return random.ints(random.nextInt(1, 4), 0, pieces.size())
                .mapToObj(pieces::get)
                .collect(joining());
    }
}
