package dev.shardleaf.rebalance.internal.replicate;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.shardleaf.Codecs;
import dev.shardleaf.Store;
import dev.shardleaf.TableOptions;
import dev.shardleaf.internal.transfer.TransferStore;
import dev.shardleaf.rebalance.internal.wire.ChunkPool;
import dev.shardleaf.rebalance.internal.wire.Token;
import dev.shardleaf.rebalance.simulation.SimulatedClock;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Tending a partition allocates, so the bytes that a poll takes show whether it has looked at them all. */
class IdleNodeTest {
    private static final int PARTITIONS = 4096;

    private final SimulatedClock clock = new SimulatedClock();

    @Test
    void aNodeWithNothingToDoLooksAtNoPartition() {
        InetSocketAddress self = new InetSocketAddress(InetAddress.getLoopbackAddress(), 1);
        try (Store store = Store.builder().open()) {
            store.table("t", Codecs.LONG, Codecs.LONG, TableOptions.defaults().partitions(PARTITIONS));
            TransferStore tables = new TransferStore(store);
            ReplicatorSettings settings = new ReplicatorSettings(self, Token.NONE, 10_000, 1 << 20);
            Node node = new Node(tables, List.of(tables.find("t")), settings, clock, peer -> null, new ChunkPool());
            assertIdles(node);

            node.assign(1, Set.of(self), Collections.nCopies(PARTITIONS, List.of(self)));
            assertIdles(node);

            assertThat(node.progress().partitionsSettled()).isEqualTo(PARTITIONS);
            node.close();
            store.verify();
        }
    }

    private void assertIdles(Node node) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        for (int second = 0; second < 5; second++) {
            clock.passMillis(1000);
            node.poll();
        }
        clock.passMillis(1000);
        long before = threads.getCurrentThreadAllocatedBytes();
        long pauseNanos = node.poll();

        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(PARTITIONS);
        assertThat(pauseNanos).isGreaterThanOrEqualTo(100_000_000);
    }
}
