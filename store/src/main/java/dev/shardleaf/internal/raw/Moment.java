package dev.shardleaf.internal.raw;

import dev.shardleaf.core.internal.RowFormat;

/** The time of one operation on many rows, which is read when the first of them turns out to have a deadline. */
final class Moment {
    private static final long UNREAD = RowFormat.NEVER;

    private long millis = UNREAD;

    void forget() {
        millis = UNREAD;
    }

    boolean hasPassed(RawTable table, long deadline) {
        if (deadline == RowFormat.NEVER) {
            return false;
        }
        if (millis == UNREAD) {
            millis = table.expiry().now();
        }
        return deadline <= millis;
    }
}
