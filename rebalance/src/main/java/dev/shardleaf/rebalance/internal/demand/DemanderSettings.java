package dev.shardleaf.rebalance.internal.demand;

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
 */
public record DemanderSettings(
        long transferId,
        List<String> tables,
        BitSet partitions,
        boolean follow,
        boolean replace,
        long maxBytesPerSecond,
        int timeoutMillis,
        Token token,
        @Nullable EntryInitializer initializer) {
    long timeoutNanos() {
        return timeoutMillis * 1_000_000L;
    }

    /** Returns what the log and JMX call the transfer. */
    String name() {
        return Hello.nameOf(tables, transferId);
    }
}
