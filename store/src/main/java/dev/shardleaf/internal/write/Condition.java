package dev.shardleaf.internal.write;

import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.internal.partition.LocalPartition;

/** Says which rows of a write take effect. */
@FunctionalInterface
public interface Condition {
    /** Admits a row only if its key is absent. */
    Condition IF_ABSENT = (row, current, expired) -> current == Link.NONE || expired;

    /**
     * Is asked while no other writer can change the key. It is asked again about an admitted row that then found no page. What it throws
     * ends the write, and reaches the caller.
     *
     * @param current the link of the key's row, if it has one
     */
    boolean admits(int row, long current, boolean expired);

    /** Returns whether the write wins over the loads of its keys that are under way, as every write of a caller's does. */
    default boolean overtakesLoads() {
        return true;
    }

    /** Is told of each partition before its rows, with the partition pinned and any turn taken. */
    default void enter(LocalPartition partition) {}
}
