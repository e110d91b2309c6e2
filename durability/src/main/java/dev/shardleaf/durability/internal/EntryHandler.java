package dev.shardleaf.durability.internal;

import java.util.Map;

/**
 * The entries that the log and the manifest can hold, as method calls. {@link EntryWriter} encodes these calls,
 * {@link EntryReader} repeats them from the bytes, and {@link Contents} is the result of applying them. Tables go by
 * ids, and an id is not reused while the manifest or its log names it.
 */
public interface EntryHandler {
    /** Sets a property of the store. */
    default void setting(String name, String value) {}

    /** Creates a table, whose partitions are empty and in this state. */
    default void table(int table, String name, Map<String, String> properties, StoredState initialState) {}

    /** Gives a table these properties, in place of all that it had. */
    default void properties(int table, Map<String, String> properties) {}

    default void dropTable(int table) {}

    /** Gives a partition a state and a position. {@code sealedFor} names the transfer that made it {@code RENTING}. */
    default void state(int table, int partition, StoredState state, long position, long sealedFor) {}

    /** Removes all of a partition's rows. */
    default void reset(int table, int partition) {}

    /** Applies a run to a partition. */
    default void run(int table, int partition, StoredRun run) {}

    /** Says that no generated key from this one on has been handed out. */
    default void nextId(int table, int partition, long nextId) {}

    /**
     * Gives a partition the numbers of its lineage, which it keeps until it is {@code EVICTED}. They must not change
     * afterwards.
     */
    default void lineage(int table, int partition, long[] words) {}
}
