package dev.shardleaf.durability.internal;

/** The first byte of an entry. */
final class EntryType {
    static final int ROWS = 1;
    static final int STATE = 2;
    static final int RESET = 3;
    static final int RUN = 4;
    static final int NEXT_ID = 5;
    static final int TABLE = 6;
    static final int DROP_TABLE = 7;
    static final int SETTING = 8;

    /** Ends a log file or the manifest, and names the log file that comes next. */
    static final int END = 9;

    /** Only in the manifest of a store that was closed cleanly: where its log ends. */
    static final int CLOSED = 10;

    static final int LINEAGE = 11;
    static final int PROPERTIES = 12;

    private EntryType() {}
}
