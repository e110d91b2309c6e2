package dev.shardleaf.cli.input;

import java.util.List;

/**
 * How a file's records and fields are marked.
 *
 * @param columns the fields of a record, in order; empty until they are known
 */
record Dialect(boolean json, char delimiter, Quoting quoting, List<String> columns) {
    /** Every line is a record. */
    static final Dialect JSON_LINES = new Dialect(true, ',', Quoting.NONE, List.of());

    /** Returns a delimiter as {@code --delimiter} takes it in a shell. */
    static String nameOf(char delimiter) {
        return delimiter == '\t' ? "tab" : "'" + delimiter + "'";
    }

    Dialect with(Quoting other) {
        return new Dialect(json, delimiter, other, columns);
    }

    Dialect with(List<String> others) {
        return new Dialect(json, delimiter, quoting, others);
    }

    /** Text seldom holds a tab or a pipe, so many programs that write those never quote a field. */
    boolean isOftenUnquoted() {
        return delimiter == '\t' || delimiter == '|';
    }
}
