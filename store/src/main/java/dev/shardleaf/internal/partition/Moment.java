package dev.shardleaf.internal.partition;

import dev.shardleaf.core.internal.row.RowFormat;

/** The time of one operation on many rows, which is read when the first of them turns out to have a deadline. */
public final class Moment {
    private static final long UNREAD = RowFormat.NEVER;

    private long millis = UNREAD;

    public void forget() {
        millis = UNREAD;
    }

    public boolean hasPassed(RawTable table, long deadline) {
        if (deadline == RowFormat.NEVER) {
            return false;
        }
        if (millis == UNREAD) {
            millis = table.expiry().now();
        }
        return deadline <= millis;
    }
}
