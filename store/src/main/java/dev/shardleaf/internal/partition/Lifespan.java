package dev.shardleaf.internal.partition;

import dev.shardleaf.TableOptions;
import dev.shardleaf.core.internal.row.RowFormat;
import dev.shardleaf.internal.encoding.Deadlines;

/**
 * How long a table's rows live.
 *
 * @param millis from a write on, or {@link RowFormat#NEVER}
 * @param idleMillis a use must leave a row at least so long, which is 0 unless rows expire after access
 */
public record Lifespan(long millis, long idleMillis) {
    /** A row gets one part in so many more than it must, so that it need not be written again for that long. */
    private static final int SLACK_PARTS = 32;

    static Lifespan of(TableOptions options) {
        long idle = options.expireAfterAccess().map(Deadlines::millisOf).orElse(0L);
        return idle == 0
                ? new Lifespan(options.timeToLive().map(Deadlines::millisOf).orElse(RowFormat.NEVER), 0)
                : new Lifespan(idle + Math.min(RowFormat.NEVER - idle, 1 + (idle - 1) / SLACK_PARTS), idle);
    }

    /** Returns whether a row that is used now needs a later deadline. */
    public boolean isDue(long deadline, long now) {
        return deadline != RowFormat.NEVER && deadline > now && deadline - now < idleMillis;
    }
}
