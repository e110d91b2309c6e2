package dev.shardleaf.bench.features;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A feature, and the plain operation that it is set against.
 *
 * @param name its name on the command line: a group, a full stop, and the case
 */
record Case(String name, Side feature, Side plain) {
    /** A piece of work that can be repeated without end. */
    @FunctionalInterface
    interface Work {
        /** Does it once, checks what it read, and returns the rows that its time is divided by. */
        int run() throws Exception;
    }

    /** One half of a case. Setting it up is not timed. */
    record Side(String title, Function<Site, Work> setUp) {}

    static List<Case> all() {
        return Stream.of(
                        TableCases.all(),
                        ScanCases.all(),
                        LoadCases.all(),
                        TransactionCases.all(),
                        CacheCases.all(),
                        RecordCases.all(),
                        BlockCases.all())
                .flatMap(List::stream)
                .toList();
    }

    static Case named(String name) {
        return all().stream().filter(each -> each.name.equals(name)).findFirst().orElseThrow();
    }

    /** Tells whether the word is its name or its group. */
    boolean goesBy(String word) {
        return name.equals(word) || name.startsWith(word + ".");
    }
}
