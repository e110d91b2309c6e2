package dev.shardleaf.rebalance.internal.demand;

import dev.shardleaf.internal.transfer.Mode;
import dev.shardleaf.rebalance.EntryInitializer;
import dev.shardleaf.rebalance.internal.wire.Hello;
import dev.shardleaf.rebalance.internal.wire.Token;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a transfer is to do.
 *
 * @param transferId a random number, by which a supplier knows the transfer again
 * @param partitions empty for all
 * @param maxBatchRows the most supplied rows that are stored as one batch
 */
public record DemanderSettings(
        long transferId,
        List<String> tables,
        BitSet partitions,
        boolean follow,
        Mode mode,
        long maxBytesPerSecond,
        int timeoutMillis,
        Token token,
        @Nullable EntryInitializer initializer,
        int maxBatchRows) {
    /** The system property that limits {@code maxBatchRows} for the transfers that start afterwards. */
    public static final String MAX_BATCH_ROWS_PROPERTY = "shardleaf.internal.maxBatchRows";

    private static final int MAX_PATCH_BYTES = 64 << 20;

    /** Without a positive limit, a batch is all the rows that a frame has for one partition. */
    public static int configuredMaxBatchRows() {
        int limit = Integer.getInteger(MAX_BATCH_ROWS_PROPERTY, 0);
        return limit > 0 ? limit : Integer.MAX_VALUE;
    }

    /** A patch waits on the heap until it is whole. Its rows would bypass an initializer. */
    int maxPatchBytes() {
        return initializer != null
                ? 0
                : (int) Math.min(MAX_PATCH_BYTES, Runtime.getRuntime().maxMemory() / 16);
    }

    long timeoutNanos() {
        return timeoutMillis * 1_000_000L;
    }

    /** Returns what the log and JMX call the transfer. */
    String name() {
        return Hello.nameOf(tables, transferId);
    }
}
