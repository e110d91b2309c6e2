package dev.shardleaf.rebalance;

/**
 * Lets a host see, and refuse, each row that a transfer copies, after the row is written and before it gets its entry.
 * It does not see the changes that follow the copy, or rows whose keys were written locally. It sees a row again if
 * the row's partition restarts.
 *
 * <p>It runs on the transfer's thread. Like a closure, it may read a store but not write to one.
 *
 * <p>A copy with a refused row is incomplete. It cannot be handed off, and {@link SupplyServer#awaitBackup} does not
 * count it.
 */
@FunctionalInterface
public interface EntryInitializer {
    /**
     * Returns whether to keep the row. A row that is refused is rolled back, and the transfer goes on. An exception
     * rolls back every row of the batch that has no entry yet, and fails the transfer.
     */
    boolean initialize(SuppliedRow row);
}
