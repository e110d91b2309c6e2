package dev.shardleaf.rebalance.stress;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.PartitionState;
import dev.shardleaf.TestClock;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** Two nodes, the model of their rows, and what a host would keep about them: who owns each partition, and what is under way. */
final class Cluster implements AutoCloseable {
    final Setup setup;
    final Tally tally;
    final Model model = new Model();
    final TestClock clock = new TestClock();
    final List<Node> nodes;
    final List<View> views = new ArrayList<>();
    final Mover mover = new Mover(this);
    private final Node[] owners;
    private long evictionsSeen;

    Cluster(Setup setup, Tally tally) {
        this.setup = setup;
        this.tally = tally;
        nodes = List.of(new Node("node A", setup, clock, true), new Node("node B", setup, clock, false));
        owners = new Node[setup.partitions()];
        Arrays.fill(owners, nodes.get(0));
    }

    Node ownerOf(int partition) {
        return owners[partition];
    }

    Node other(Node node) {
        return nodes.get(1 - nodes.indexOf(node));
    }

    /** Recovers a node from its crash. That ends its views, and the move. */
    void recover(Node node, SplittableRandom random) {
        tally.count(node.hasCrashed() ? Tally.Event.CRASH_AMID_A_STEP : Tally.Event.CRASH_BETWEEN_STEPS);
        List.copyOf(views).stream().filter(view -> view.isOf(node)).forEach(this::closeView);
        mover.cancel();
        node.recover(random);
        model.settleDoubts(node, setup::mayEvict);
        mover.dropCopiesOf(node);
    }

    void closeView(View view) {
        views.remove(view);
        view.close();
    }

    /** Brings the host up to date after a step, while nothing else runs. */
    void takeStock() {
        for (int partition = 0; partition < owners.length; partition++) {
            Node other = other(owners[partition]);
            if (other.owns(partition)) {
                assertThat(other.states(partition)).as("the new owner").containsOnly(PartitionState.OWNING);
                assertThat(owners[partition].states(partition))
                        .as("the old owner")
                        .containsOnly(PartitionState.RENTING);
                owners[partition] = other;
                tally.count(Tally.Event.HANDOFF);
            }
        }
        mover.tidyUpIfEnded();
        forgetEvictedRows();
    }

    /** A node chooses what it evicts, so the model follows it, but only for as many rows as it has counted. */
    void forgetEvictedRows() {
        long evictions = nodes.stream().mapToLong(Node::evictions).sum() - evictionsSeen;
        if (evictions > 0) {
            evictionsSeen += evictions;
            tally.count(Tally.Event.EVICTION);
            int missing = model.removeIf(key -> setup.mayEvict(key)
                    && !ownerOf(key.partition()).table(key.table()).containsKey(key.id()));
            assertThat((long) missing).as("rows missing from the caches").isLessThanOrEqualTo(evictions);
            nodes.forEach(node -> node.store().sync()); // An eviction need not be durable, but the model has seen it.
        }
    }

    /** Compares every row with the model, and verifies both stores. */
    void check() {
        for (int partition = 0; partition < owners.length; partition++) {
            owners[partition].checkPartition(partition, model);
        }
        nodes.forEach(node -> node.store().verify());
    }

    /** Ends what is under way, and checks for the last time. */
    void finish() {
        views.forEach(View::check);
        List.copyOf(views).forEach(this::closeView);
        mover.cancel();
        takeStock();
        check();
        nodes.forEach(Node::checkForLeaks);
    }

    @Override
    public void close() {
        mover.cancel();
        views.forEach(View::close);
        nodes.forEach(Node::close);
    }
}
