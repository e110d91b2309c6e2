package dev.shardleaf.internal.lineage;

import org.jspecify.annotations.Nullable;

/** Where a copy stands in a partition's history. */
public record Stand(Lineage lineage, long position) {
    /** That of a copy which gives way to any other. */
    public static final Stand NONE = new Stand(Lineage.NONE, 0);

    /** A new term skips this many positions, which is more than the old owner can have used unseen. So the highest is the newest. */
    public static final long TERM_GAP = 1L << 40;

    public static final long UNKNOWN = -1;

    /** Returns the stand of an owner that goes on from here, while another may have done so too. */
    public Stand branched() {
        return lineage.isEmpty() ? this : new Stand(lineage.then(term(), position), position);
    }

    /** Returns the stand of an owner that takes over from here, in the next term or a later one. */
    public Stand promoted(long leastTerm) {
        if (position > Long.MAX_VALUE - 2 * TERM_GAP) {
            throw new IllegalStateException(
                    "The partition has had 8 million owners, which is the limit. Copy its rows into a new table.");
        }
        Lineage past = lineage.isEmpty() ? Lineage.fresh() : lineage;
        return new Stand(past.then(Math.max(leastTerm, past.lastTerm() + 1), position), position + TERM_GAP);
    }

    public long term() {
        int epoch = lineage.epochOf(position);
        return epoch < 0 ? 0 : lineage.term(epoch);
    }

    /** Returns whether no row was ever written in this history. */
    public boolean isBlank() {
        return position % TERM_GAP == 0;
    }

    /** Returns whether this history has passed through the other. */
    public boolean contains(Stand other) {
        int epoch = other.lineage.epochOf(other.position);
        return epoch < 0 ? other.position == 0 : other.position <= endOf(lineage.find(other.lineage.branch(epoch)));
    }

    /** Returns whether this is a later term of the other's partition. */
    public boolean outranks(Stand other) {
        return lineage.isRelatedTo(other.lineage) && term() > other.term();
    }

    /** Returns whether a position is one that a new term skipped. Only an abandoned history has it. */
    public boolean hasSkipped(long somePosition) {
        int epoch = lineage.epochOf(somePosition);
        return epoch > 0
                && lineage.term(epoch) > lineage.term(epoch - 1)
                && somePosition - lineage.start(epoch) < TERM_GAP;
    }

    /**
     * Returns what is wrong with a supplier's history, or null if this copy may give way to it. Without a lineage, as in a backup that
     * disk format 1 stored, there is only the position to go by.
     */
    public @Nullable String objectionTo(Stand supplier) {
        if (lineage.isEmpty()) {
            return supplier.position >= position ? null : "is older";
        }
        if (supplier.contains(this) || supplier.outranks(this)) {
            return null;
        }
        if (!lineage.isRelatedTo(supplier.lineage)) {
            return isBlank() ? null : "is unrelated, as when a store has started empty";
        }
        if (outranks(supplier)) {
            return "is of an earlier owner";
        }
        return contains(supplier)
                ? "is older"
                : "has gone another way, as when a store is restored or a copy is written";
    }

    /** Returns how many changes the two have seen since they were last the same, or {@link #UNKNOWN}. */
    public long changesApart(Stand other) {
        long common = lastInCommonWith(other);
        return common == UNKNOWN ? UNKNOWN : changesSince(common) + other.changesSince(common);
    }

    /** Returns the last position that both histories have passed through, or {@link #UNKNOWN}. */
    long lastInCommonWith(Stand other) {
        for (int epoch = lineage.epochs() - 1; epoch >= 0; epoch--) {
            long common = Math.min(endOf(epoch), other.endOf(other.lineage.find(lineage.branch(epoch))));
            if (common >= 0) {
                return common;
            }
        }
        return UNKNOWN;
    }

    long changesSince(long earlierPosition) {
        return (position - earlierPosition) % TERM_GAP;
    }

    /** Returns the last position of an epoch in this history, or -1 for no epoch. */
    private long endOf(int epoch) {
        if (epoch < 0) {
            return -1;
        }
        return epoch + 1 < lineage.epochs() ? Math.min(position, lineage.start(epoch + 1)) : position;
    }
}
