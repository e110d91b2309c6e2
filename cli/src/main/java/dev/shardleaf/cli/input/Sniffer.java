package dev.shardleaf.cli.input;

import static java.util.stream.Collectors.joining;

import dev.shardleaf.cli.data.Layout;
import dev.shardleaf.cli.input.InputOptions.Format;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Detects what the options leave open, from a file's name and a fixed amount of its start: the format, the delimiter
 * and the lines above the header. It fails where two interpretations are equally good.
 *
 * <p>The delimiter is the one that a first line such as {@code sep=;} names. Without that line, it is the one that
 * separates the key's name from the rest of the header, or else the one that splits the most rows into equal numbers of
 * fields. A {@code .tsv} file has tabs unless its header shows otherwise.
 *
 * <p>A table without a header is as wide as its first row, or as most of its rows if they are wider. Comment lines
 * above the first object of JSON Lines are skipped.
 */
final class Sniffer {
    private static final String DELIMITERS = ",;\t|";
    private static final Pattern DELIMITER_HINT = Pattern.compile("(?i)\"?sep=([\\t -~&&[^\"]])\"?\\1* *");
    private static final Pattern JSON_START = Pattern.compile("\\s*+(\\{\\s*+(\"|$)|\\[\\s*+(\\{|$))");
    private static final Pattern ZERO_IN_FIRST_LINE = Pattern.compile("[^\\r\\n\\x00]*+\\x00|[^\\n]*+\\n\\x00");

    private final Cutter cutter;
    private final InputOptions options;
    private final String extension;

    Sniffer(Cutter cutter, InputOptions options, String fileName) {
        this.cutter = cutter;
        this.options = options;
        String name = fileName.toLowerCase(Locale.ROOT).replaceFirst("\\.gz$", "");
        extension = name.substring(name.lastIndexOf('.') + 1);
    }

    /** Returns the dialect, and leaves the cutter at the header, or at the first row if there is none. */
    Dialect sniff() {
        if (options.encoding() == null
                && ZERO_IN_FIRST_LINE.matcher(cutter.head()).lookingAt()) {
            throw new Fault(
                    1,
                    "the line has zero bytes, so this is UTF-16 without a byte order mark, or not text. Give"
                            + " --encoding utf-16le, utf-16be or utf-8, or save a workbook as CSV.");
        }
        Integer skipLines = options.skipLines();
        cutter.skipTo(skipLines == null ? 1 : skipLines + 1L);
        List<String> lines = cutter.head().lines().toList();
        int comments = (int) lines.stream()
                .takeWhile(line -> line.isBlank() || Sample.Line.isComment(line))
                .count();
        if (!isJson(comments < lines.size() ? lines.get(comments) : "")) {
            return sniffCsv(lines.isEmpty() ? "" : lines.get(0));
        }
        cutter.skipTo(cutter.line() + comments);
        return Dialect.JSON_LINES;
    }

    private boolean isJson(String firstLine) {
        if (options.format() != null || options.delimiter() != null) {
            return options.format() == Format.JSONL;
        }
        return extension.matches("jsonl|ndjson")
                || JSON_START.matcher(firstLine).lookingAt();
    }

    private Dialect sniffCsv(String firstLine) {
        Character delimiter = options.delimiter();
        if (delimiter == null && options.format() == Format.TSV) {
            delimiter = '\t';
        }
        Matcher hint = DELIMITER_HINT.matcher(firstLine);
        if (options.skipLines() == null && hint.matches()) {
            delimiter = Objects.requireNonNullElse(delimiter, hint.group(1).charAt(0));
            cutter.skipTo(2);
        }
        Sample sample = delimiter == null ? chooseDelimiter() : sample(delimiter);
        if (options.hasHeader()
                && options.skipLines() == null
                && !sample.lines().isEmpty()) {
            cutter.skipTo(new Preamble(sample).headerLine(options.keyColumn()));
        }
        Boolean quotes = options.quotes();
        return new Dialect(
                false,
                sample.delimiter(),
                quotes == null ? Quoting.UNSETTLED : quotes ? Quoting.CERTAIN : Quoting.NONE,
                options.hasHeader() ? List.of() : Layout.numbers(sample.leastWidth()));
    }

    private Sample chooseDelimiter() {
        boolean namedTsv = extension.matches("tsv|tab");
        List<Sample> all = DELIMITERS.chars().mapToObj(c -> sample((char) c)).toList();
        Sample usual = all.get(DELIMITERS.indexOf(namedTsv ? '\t' : ','));
        String key = options.keyColumn();
        if (options.hasHeader() && !Columns.isNumber(key)) {
            List<Sample> naming = filter(all, sample -> sample.splitsOff(key));
            if (!naming.isEmpty()) {
                return mostRegular(naming);
            }
            if (usual.lines().stream().anyMatch(line -> line.names(key))) {
                return usual; // The key is the only column.
            }
        }
        List<Sample> plausible = filter(all, Sample::isPlausible);
        if (plausible.isEmpty() || (namedTsv && usual.isPlausible())) {
            return usual;
        }
        if (namedTsv) {
            throw doubt(List.of(usual, mostRegular(plausible)));
        }
        return mostRegular(plausible);
    }

    private Sample mostRegular(List<Sample> samples) {
        double best = samples.stream().mapToDouble(Sample::regularity).max().orElseThrow();
        List<Sample> tied = filter(samples, sample -> sample.regularity() == best);
        List<Sample> left = tied.size() == 1 ? tied : filter(tied, sample -> !sample.leavesQuotes());
        if (left.size() != 1) {
            throw doubt(tied);
        }
        return left.get(0);
    }

    private Fault doubt(List<Sample> readings) {
        return new Fault(
                cutter.line(),
                "it is unclear what separates the fields. Give "
                        + readings.stream()
                                .map(sample -> "--delimiter " + Dialect.nameOf(sample.delimiter()))
                                .collect(joining(" or ", "", ".")));
    }

    private Sample sample(char delimiter) {
        return new Sample(cutter.head(), cutter.line(), delimiter, !Objects.equals(options.quotes(), false));
    }

    private static List<Sample> filter(List<Sample> samples, Predicate<Sample> test) {
        return samples.stream().filter(test).toList();
    }
}
