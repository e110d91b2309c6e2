package dev.shardleaf.bench.calls;

/** What is timed, in the order in which a JVM does it. */
public enum Call {
    INSERT("Insert"),
    INSERT_BATCH("`write(batch)`, inserts"),
    GET("`get`"),
    UPDATE("Update"),
    GET_ALL("`getAll`"),
    UPDATE_BATCH("`write(batch)`, updates"),
    SHORT_SCAN("Scan of 20"),
    FULL_SCAN("Full scan");

    final String heading;

    Call(String heading) {
        this.heading = heading;
    }

    /** Tells whether the call fills an empty store. */
    boolean loads() {
        return this == INSERT || this == INSERT_BATCH;
    }

    boolean writes() {
        return loads() || this == UPDATE || this == UPDATE_BATCH;
    }

    boolean scans() {
        return this == SHORT_SCAN || this == FULL_SCAN;
    }
}
