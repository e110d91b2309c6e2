package dev.shardleaf.cli.input;

/** How a file's records and fields are marked. */
record Dialect(boolean json, char delimiter, boolean quoted) {
    /** Every line is a record. */
    static final Dialect JSON_LINES = new Dialect(true, ',', false);

    /** Returns a delimiter as {@code --delimiter} takes it in a shell. */
    static String nameOf(char delimiter) {
        return delimiter == '\t' ? "tab" : "'" + delimiter + "'";
    }
}
