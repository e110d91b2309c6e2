package dev.shardleaf.it.rebalance;

import static dev.shardleaf.PartitionState.BACKUP;
import static dev.shardleaf.PartitionState.EVICTED;
import static dev.shardleaf.PartitionState.MOVING;
import static dev.shardleaf.PartitionState.OWNING;
import static dev.shardleaf.it.rebalance.Node.PARTITIONS;
import static dev.shardleaf.it.rebalance.Node.TABLE;
import static dev.shardleaf.it.rebalance.Node.WAIT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.PartitionState;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.rebalance.SupplyServer;
import dev.shardleaf.rebalance.Transfer;
import dev.shardleaf.rebalance.TransferException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Transfers between real processes, most with {@code kill -9} of one side. */
@Timeout(180)
class TwoProcessIT {
    private static final long SLOW = 500_000;

    private final Store store = Store.builder().open();
    private final Table<Long, byte[]> table = Node.table(store);

    @AfterEach
    void verifyAndClose() {
        try (store) {
            store.verify();
        }
    }

    @Test
    void aKilledSupplierFailsTheTransferAndLeavesOnlyCompletePartitions() throws IOException {
        try (Node supplier = new Node("supply", 0);
                Transfer transfer = pullFrom(supplier.readNumber())
                        .timeout(Duration.ofSeconds(3))
                        .start()) {
            awaitFirstPartition(transfer);

            supplier.kill();

            assertThatThrownBy(() -> transfer.await(WAIT))
                    .isInstanceOf(TransferException.class)
                    .hasMessageContaining("Gave up on supplier");
            assertThat(states()).startsWith(OWNING).endsWith(EVICTED).doesNotContain(MOVING);
        }
    }

    @Test
    void aTransferOutlivesItsSupplierIfAnotherTakesItsPlace() throws IOException {
        try (Node first = new Node("supply", 0);
                Store expected = Store.builder().open()) {
            long port = first.readNumber();
            try (Transfer transfer = pullFrom(port).timeout(WAIT).start()) {
                awaitFirstPartition(transfer);

                first.kill();
                try (Node second = new Node("supply", port)) {
                    transfer.maxBytesPerSecond(Long.MAX_VALUE);
                    transfer.await(WAIT);
                }

                assertThat(transfer.progress().restarts()).isOne();
                assertThat(Node.digestOf(table)).isEqualTo(Node.digestOf(Node.load(expected)));
            }
        }
    }

    @Test
    void aPromotedBackupHasEveryWriteThatItsKilledSupplierAcknowledged() throws IOException {
        List<Long> acknowledged = new ArrayList<>();
        try (Node supplier = new Node("supply-and-write", 0);
                Transfer transfer = pullFrom(supplier.readNumber())
                        .maxBytesPerSecond(Long.MAX_VALUE)
                        .follow(true)
                        .start()) {
            while (acknowledged.size() < 2000) {
                acknowledged.add(supplier.readNumber());
            }

            supplier.kill();
            supplier.remainingOutput().forEach(line -> acknowledged.add(Long.valueOf(line)));

            assertThat(states()).containsOnly(BACKUP);
            for (int partition = 0; partition < PARTITIONS; partition++) {
                table.partition(partition).own();
            }
            assertThat(table.getAll(acknowledged)).doesNotContainNull();
            assertThat(table.size() - Node.ROWS - acknowledged.size()).isBetween(0L, 1L);
        }
    }

    @Test
    void aKilledDemanderLeavesTheSupplierWritableAndReadyForTheNext() throws IOException {
        Node.load(store);
        try (SupplyServer server =
                SupplyServer.builder(store).maxBacklogBytes(1 << 20).start()) {
            try (Node demander = new Node("pull", server.address().getPort(), SLOW)) {
                demander.readNumber();
                demander.kill();
            }

            for (long key = 0; key < Node.ROWS; key += 10) {
                table.put(key, new byte[10_000]);
            }
            assertThat(states()).containsOnly(OWNING);

            try (Node demander = new Node("pull", server.address().getPort(), Long.MAX_VALUE)) {
                demander.readNumber();
                assertThat(demander.readNumber()).isEqualTo(Node.digestOf(table));
            }
        }
    }

    @Test
    void theLargestRowsAreHandedOffBetweenSmallHeaps() throws IOException {
        try (Node supplier = new Node("supply-huge", 0);
                Node demander = new Node("pull", supplier.readNumber(), Long.MAX_VALUE)) {
            Node.loadHuge(store);
            Node.load(store);
            demander.readNumber();
            assertThat(demander.readNumber()).isEqualTo(Node.digestOf(table));
        }
    }

    private Transfer.Builder pullFrom(long port) {
        return Transfer.builder(store, Node.loopback(port), TABLE).maxBytesPerSecond(SLOW);
    }

    private static void awaitFirstPartition(Transfer transfer) {
        while (transfer.progress().partitionsDone() == 0) {
            assertThat(transfer.tryAwait(Duration.ofMillis(10))).isFalse();
        }
    }

    private List<PartitionState> states() {
        return IntStream.range(0, PARTITIONS)
                .mapToObj(partition -> table.partition(partition).state())
                .toList();
    }
}
