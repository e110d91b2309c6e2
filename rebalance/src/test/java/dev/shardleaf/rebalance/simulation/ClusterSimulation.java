package dev.shardleaf.rebalance.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.IndexKind;
import dev.shardleaf.PartitionState;
import dev.shardleaf.Store;
import dev.shardleaf.internal.transfer.TransferStore;
import dev.shardleaf.rebalance.Assignment;
import dev.shardleaf.rebalance.ReplicatorProgress;
import dev.shardleaf.rebalance.internal.replicate.Node;
import dev.shardleaf.rebalance.internal.replicate.ReplicatorSettings;
import dev.shardleaf.rebalance.internal.wire.ChunkPool;
import dev.shardleaf.rebalance.internal.wire.Token;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Replicators on real stores, in one thread and on a simulated clock, under writers. Assignments come at any moment, late and out of
 * order. Nodes join, leave, restart, are killed, and are stopped and continued, but fewer fail between two calms than there are copies.
 */
final class ClusterSimulation implements AutoCloseable {
    private static final int TIMEOUT_MILLIS = 1000;
    private static final int MAX_CALM_STEPS = 3000;

    private final class Member {
        final InetSocketAddress address;
        final List<Assignment> inbox = new ArrayList<>();
        Store store;
        Node node;

        Member(int port) {
            address = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
            startEmpty();
        }

        void startEmpty() {
            store = Store.builder().pageSize(1024).maxMemory(4 << 20).open();
            ledger.createTables(store, index);
            start();
        }

        void start() {
            TransferStore tables = new TransferStore(store);
            ReplicatorSettings settings = new ReplicatorSettings(address, Token.NONE, TIMEOUT_MILLIS, 8 << 20);
            node = new Node(
                    tables,
                    Ledger.TABLES.stream().map(tables::find).toList(),
                    settings,
                    wires,
                    to -> wires.dialer(address, to),
                    chunks);
            wires.listen(address, node);
            inbox.clear();
            if (latest != null) {
                inbox.add(latest);
            }
        }

        void crash() {
            wires.kill(address);
            node.close();
        }

        void end() {
            crash();
            try (Store ended = store) {
                ended.verify();
                ended.tableNames().forEach(ended::dropTable);
                assertThat(ended.stats().usedBytes()).isZero();
            }
        }

        void step() {
            if (!inbox.isEmpty() && random.nextInt(4) == 0) {
                Assignment next = inbox.remove(random.nextInt(inbox.size()));
                node.assign(
                        next.number(),
                        next.members(),
                        IntStream.range(0, partitions).mapToObj(next::holders).toList());
            }
            node.poll();
        }
    }

    private final SplittableRandom random;
    private final ChunkPool chunks;
    private final Map<String, Long> tally;
    private final Wires wires;
    private final int partitions;
    private final int copies;
    private final IndexKind index;
    private final Ledger ledger;
    private final List<Member> nodes = new ArrayList<>();
    private final Set<InetSocketAddress> members = new HashSet<>();
    private final List<AssertionError> broken = new ArrayList<>();
    private Assignment latest;
    private int failuresLeft;

    /** A failure is the likelier to do harm in the middle of a change. */
    private int stepsSinceAssignment;

    ClusterSimulation(long seed, ChunkPool chunks, Map<String, Long> tally) {
        this.chunks = chunks;
        this.tally = tally;
        random = new SplittableRandom(seed);
        wires = new Wires(random);
        partitions = 1 + random.nextInt(4);
        copies = 2 + random.nextInt(3) / 2;
        index = random.nextBoolean() ? IndexKind.HASH : IndexKind.TREE;
        ledger = new Ledger(partitions);
        for (int port = 1; port <= copies + 2; port++) {
            nodes.add(new Member(port));
        }
        nodes.subList(0, copies + 1).forEach(node -> members.add(node.address));
    }

    void run() {
        reassign();
        settle();
        for (int storm = 0; storm < 6; storm++) {
            failuresLeft = copies - 1;
            if (random.nextInt(4) == 0) {
                restartWithNumbersFromZero();
            }
            for (int steps = random.nextInt(200); steps > 0; steps--) {
                disturb();
                step();
            }
            nodes.forEach(node -> wires.setStopped(node.address, false));
            settle();
        }
    }

    private void restartWithNumbersFromZero() {
        nodes.forEach(Member::crash);
        latest = null;
        nodes.forEach(Member::start);
        reassign();
        count("generations");
    }

    private void step() {
        stepsSinceAssignment++;
        wires.passMillis(random.nextInt(20));
        for (Member node : nodes) {
            if (!wires.isStopped(node.address)) {
                node.step();
                writeIfOwner(node, random.nextInt(partitions));
            }
        }
        wires.deliverSome();
        assertThat(broken).isEmpty();
        nodes.forEach(this::checkOnlyAnOwnerTakesWrites);
    }

    /** A node that has been claimed must have sealed by the time it reports, or a write could slip in behind the report. */
    private void checkOnlyAnOwnerTakesWrites(Member node) {
        for (int partition = 0; partition < partitions; partition++) {
            if (Ledger.stateIn(node.store, partition) == PartitionState.OWNING) {
                assertThat(node.node.ownerOf(partition))
                        .as("the owner, to a node that takes writes")
                        .isEqualTo(node.address);
            }
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // What is wrong goes to the list.
    private void writeIfOwner(Member node, int partition) {
        if (random.nextInt(3) == 0 && Ledger.stateIn(node.store, partition) == PartitionState.OWNING) {
            String history = ledger.write(node.store, partition);
            node.node.replicated(partition).whenComplete((done, failure) -> {
                count(failure == null ? "acknowledged writes" : "refused writes");
                try {
                    if (failure == null) {
                        ledger.acknowledge(partition, history);
                    }
                } catch (AssertionError e) {
                    broken.add(e);
                }
            });
        }
    }

    private void disturb() {
        Member node = nodes.get(random.nextInt(nodes.size()));
        int choice = random.nextInt(1000);
        if (choice < 25) {
            reassign();
        } else if (choice < 35) {
            wires.cutOne();
        } else if (choice < 45) {
            wires.stallOne(random.nextInt(2 * TIMEOUT_MILLIS));
        } else if (choice < 50) {
            node.crash();
            node.start();
            count("restarts");
        } else if (choice < 55) {
            wires.setStopped(node.address, true);
        } else if (choice < 90) {
            wires.setStopped(node.address, false);
        } else if (choice < 100 && members.add(node.address)) {
            reassign();
            count("joins");
        } else if (choice >= (stepsSinceAssignment < 25 ? 940 : 995) && failuresLeft > 0) {
            failuresLeft--;
            fail(node);
        }
    }

    /** Kills a node, stops it or has it leave. The membership may not notice one that is back at once. */
    private void fail(Member node) {
        int kind = random.nextInt(3);
        if (kind == 0) {
            node.end();
            node.startEmpty();
        }
        wires.setStopped(node.address, kind == 1);
        if (members.size() > copies && (kind > 0 || random.nextBoolean()) && members.remove(node.address)) {
            reassign();
        }
        count(List.of("kills", "stops", "leaves").get(kind));
    }

    private void reassign() {
        long number = latest == null ? 0 : latest.number() + 1 + random.nextInt(2);
        List<InetSocketAddress> order = nodes.stream()
                .map(node -> node.address)
                .filter(members::contains)
                .toList();
        int shift = random.nextInt(order.size());
        latest = random.nextBoolean()
                ? Assignment.rendezvous(number, members, copies)
                : Assignment.of(
                        number,
                        members,
                        partition -> IntStream.range(0, copies)
                                .mapToObj(i -> order.get((partition + shift + i) % order.size()))
                                .toList());
        nodes.forEach(node -> node.inbox.add(latest));
        stepsSinceAssignment = 0;
    }

    /** Runs without faults until every node has done its part, and checks where the rows are. */
    private void settle() {
        for (int steps = 0, calm = 0; calm < 20; steps++) {
            assertThat(steps)
                    .as(() -> "steps without a fault: "
                            + nodes.stream().map(node -> node.node.progress()).toList())
                    .isLessThan(MAX_CALM_STEPS);
            step();
            boolean hasOneLinkToEach = wires.connections() <= nodes.size() * (nodes.size() - 1) / 2;
            calm = hasOneLinkToEach && nodes.stream().allMatch(this::isSettled) ? calm + 1 : 0;
        }
        for (int partition = 0; partition < partitions; partition++) {
            List<InetSocketAddress> holders = latest.holders(partition);
            for (Member node : nodes) {
                int rank = holders.indexOf(node.address);
                assertThat(Ledger.stateIn(node.store, partition))
                        .isEqualTo(
                                rank < 0
                                        ? PartitionState.EVICTED
                                        : rank == 0 ? PartitionState.OWNING : PartitionState.BACKUP);
                assertThat(node.node.ownerOf(partition)).isEqualTo(holders.get(0));
                if (rank >= 0) {
                    ledger.check(node.store, partition);
                }
            }
        }
    }

    private boolean isSettled(Member node) {
        ReplicatorProgress progress = node.node.progress();
        return progress.assignment() == latest.number() && progress.partitionsSettled() == partitions;
    }

    private void count(String event) {
        tally.merge(event, 1L, Long::sum);
    }

    @Override
    public void close() {
        nodes.forEach(Member::end);
    }
}
