package dev.shardleaf;

import java.util.List;

/** What {@link Store#salvage} could copy, and what it could not. Immutable. */
public sealed interface SalvageReport permits dev.shardleaf.internal.durable.Salvaged {
    /** Returns how many puts and removals were copied. A key that was written several times may count for each. */
    long rows();

    /**
     * Returns a sentence on each place that could not be read, with its file and offset. If there is none, nothing is
     * lost.
     */
    List<String> losses();
}
