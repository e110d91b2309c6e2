package dev.shardleaf.internal.transfer;

/** What an {@link Intake} does about the rows that its partition has, and about the host's writes. */
public enum Mode {
    /** The partition must have no rows. */
    FILL,

    /** Its rows give way to a history that contains or outranks theirs. */
    REPLACE,

    /** The same, for a replicator: the host cannot write to the copy, and a former owner is a backup from the start. */
    MIRROR,

    /** Like {@link #MIRROR}, where a replicator has seen every copy, and chosen the supplier's. The rows give way to it in any case. */
    OVERRULE;

    boolean isMirror() {
        return this == MIRROR || this == OVERRULE;
    }
}
