package dev.shardleaf.bench.harness;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;

/** A suite's command line: pairs of {@code --name value}. */
public final class Options {
    private final Map<String, String> unread = new HashMap<>();

    private Options(String[] args) {
        for (int i = 0; i < args.length; i += 2) {
            if (!args[i].startsWith("--") || i + 1 == args.length) {
                throw new UsageException("Options are written as --name value, which '" + args[i] + "' is not.");
            }
            unread.put(args[i], args[i + 1]);
        }
    }

    /** Reads the command line with the reader. Exits with the usage text on {@code --help}, or if the line is wrong. */
    public static <T> T readOrExit(String[] args, String usage, Function<Options, T> reader) {
        if (List.of(args).contains("--help")) {
            System.out.print(usage);
            System.exit(0);
        }
        try {
            return read(args, reader);
        } catch (UsageException e) {
            System.err.print(e.getMessage() + "\n\n" + usage);
            System.exit(2);
            throw e;
        }
    }

    static <T> T read(String[] args, Function<Options, T> reader) {
        var options = new Options(args);
        T result = reader.apply(options);
        if (!options.unread.isEmpty()) {
            throw new UsageException("This suite has no option " + String.join(" or ", options.unread.keySet()) + ".");
        }
        return result;
    }

    /** Returns the option's number, which is refused below {@code min}. */
    public int number(String name, int min, int fallback) {
        String text = unread.remove(name);
        if (text == null) {
            return fallback;
        }
        if (!text.matches("\\d{1,9}") || Integer.parseInt(text) < min) {
            throw new UsageException("%s takes a number from %d to 999999999, not '%s'.".formatted(name, min, text));
        }
        return Integer.parseInt(text);
    }

    public String text(String name, String fallback) {
        return Objects.requireNonNullElse(unread.remove(name), fallback);
    }

    /** Returns the option's items, which commas separate. */
    public List<String> list(String name, List<String> fallback) {
        String text = unread.remove(name);
        return text == null ? fallback : List.of(text.split(",", -1));
    }

    /** Returns the constants that the option lists by their {@link #label}, in their own order; by default, all. */
    public <E extends Enum<E>> List<E> choices(String name, Class<E> type) {
        return choices(name, EnumSet.allOf(type), type);
    }

    /** The same, where only some are chosen by default. */
    public <E extends Enum<E>> List<E> choices(String name, Set<E> usual, Class<E> type) {
        List<E> all = List.of(type.getEnumConstants());
        List<String> labels = all.stream().map(Options::label).toList();
        List<String> chosen = list(name, usual.stream().map(Options::label).toList());
        var unknown = new ArrayList<>(chosen);
        unknown.removeAll(labels);
        if (!unknown.isEmpty()) {
            throw new UsageException(
                    "%s takes any of %s, not '%s'.".formatted(name, String.join(",", labels), unknown.get(0)));
        }
        return all.stream().filter(choice -> chosen.contains(label(choice))).toList();
    }

    /** Returns a constant's name on the command line. */
    public static String label(Enum<?> choice) {
        return choice.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
