package dev.shardleaf.rebalance.internal.demand;

import dev.shardleaf.rebalance.internal.transport.Dialer;
import dev.shardleaf.rebalance.internal.wire.Goodbye;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/**
 * Decides whom to dial, and when. A supplier gets a few tries in a row before the next has its turn. It is given up
 * when it refuses, or when the transfer has made no progress with it for the timeout.
 */
final class Route {
    private static final int TRIES_IN_A_ROW = 3;
    private static final long FIRST_BACKOFF_NANOS = 10_000_000;
    private static final long MAX_BACKOFF_NANOS = 1_000_000_000;

    private static final class Candidate {
        final Dialer dialer;

        int failures;
        long troubleSince;

        Candidate(Dialer dialer) {
            this.dialer = dialer;
        }
    }

    private final List<Candidate> candidates = new ArrayList<>();
    private final StringJoiner reasons = new StringJoiner(" ");
    private final long timeoutNanos;
    private int current;
    private long dialAt;

    Route(List<Dialer> dialers, long timeoutNanos) {
        this.timeoutNanos = timeoutNanos;
        for (Dialer dialer : dialers) {
            candidates.add(new Candidate(dialer));
        }
    }

    boolean isExhausted() {
        return candidates.isEmpty();
    }

    /** Why each supplier was given up. */
    String reasons() {
        return reasons.toString();
    }

    Dialer dialer() {
        return candidates.get(current).dialer;
    }

    long dialAt() {
        return dialAt;
    }

    /** Returns whether there is another supplier to turn to. */
    boolean hasFallback() {
        return candidates.size() > 1;
    }

    void progressed() {
        candidates.get(current).failures = 0;
    }

    /**
     * Takes note of a connection's end.
     *
     * @param patient false while the transfer has not started, when a wrong address is likelier than a passing fault
     */
    void lost(Goodbye why, long heardAt, long now, boolean patient) {
        Candidate candidate = candidates.get(current);
        if (candidate.failures++ == 0) {
            candidate.troubleSince = heardAt;
        }
        // One failure is never enough: it may be this process that was stopped for the whole timeout.
        boolean timedOut = candidate.failures > 1 && now - candidate.troubleSince >= timeoutNanos;
        boolean turnIsOver = candidate.failures % TRIES_IN_A_ROW == 0;
        if (!why.retryable() || timedOut || (turnIsOver && !patient)) {
            String retried = timedOut ? " after " + (now - candidate.troubleSince) / 1_000_000 + " ms" : "";
            reasons.add("Gave up on supplier " + candidate.dialer.name() + retried + ": " + why.sentence());
            candidates.remove(current);
        } else if (turnIsOver) {
            current++;
        }
        current = current < candidates.size() ? current : 0;
        dialAt = now + (isExhausted() ? 0 : backoff(candidates.get(current).failures));
    }

    private long backoff(int failures) {
        long doubled = failures == 0 ? 0 : FIRST_BACKOFF_NANOS << Math.min(failures - 1, 10);
        return Math.min(doubled, Math.min(MAX_BACKOFF_NANOS, timeoutNanos / 8));
    }
}
