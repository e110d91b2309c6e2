package dev.shardleaf.internal.encoding;

import dev.shardleaf.core.internal.row.RowFormat;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;

/** Turns users' times into milliseconds, and back. What is too late to be counted so is {@link RowFormat#NEVER}. */
public final class Deadlines {
    private static final Duration LONGEST = Duration.ofMillis(RowFormat.NEVER);
    private static final Instant LATEST = Instant.ofEpochMilli(RowFormat.NEVER);
    private static final Instant EARLIEST = Instant.ofEpochMilli(Long.MIN_VALUE);

    private Deadlines() {}

    /** Rounds a time to live up, so that it stays positive. */
    public static long millisOf(Duration timeToLive) {
        if (Objects.requireNonNull(timeToLive, "timeToLive").isNegative() || timeToLive.isZero()) {
            throw new IllegalArgumentException("The time to live is " + timeToLive
                    + ". Give a positive one; for a row that is to stay, give the deadline Table.NEVER.");
        }
        if (timeToLive.compareTo(LONGEST) >= 0) {
            return RowFormat.NEVER;
        }
        return timeToLive.toMillis() + (timeToLive.toNanosPart() % 1_000_000 == 0 ? 0 : 1);
    }

    /** Rounds a deadline down, so that no row outlives it. */
    public static long of(Instant deadline) {
        if (!Objects.requireNonNull(deadline, "deadline").isBefore(LATEST)) {
            return RowFormat.NEVER;
        }
        return deadline.isAfter(EARLIEST) ? deadline.toEpochMilli() : Long.MIN_VALUE;
    }

    public static Instant toInstant(long deadline) {
        return deadline == RowFormat.NEVER ? Instant.MAX : Instant.ofEpochMilli(deadline);
    }
}
