package dev.shardleaf.rebalance.stress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.shardleaf.PartitionState;
import dev.shardleaf.TestClock;
import dev.shardleaf.Timed;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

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

    /** The rows of evicting tables that a client has not found in this step. */
    private final Map<Key, Timed<String>> misses = new ConcurrentHashMap<>();

    private final AtomicBoolean diskRefused = new AtomicBoolean();
    private int stepsTaken;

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

    int stepsTaken() {
        return stepsTaken;
    }

    void missed(Key key) {
        misses.put(key, model.get(key));
    }

    void refusedByFullDisk(Node node) {
        tally.count(Tally.Event.FULL_DISK);
        node.noteFullDisk();
        diskRefused.set(true);
    }

    /** Returns whether a full disk has refused a call since this was last asked. */
    boolean pollDiskRefused() {
        return diskRefused.getAndSet(false);
    }

    /** Recovers a node from its crash. That ends its views, and the move. */
    void recover(Node node, SplittableRandom random) {
        tally.count(node.hasCrashed() ? Tally.Event.CRASH_AMID_A_STEP : Tally.Event.CRASH_BETWEEN_STEPS);
        List.copyOf(views).stream().filter(view -> view.isOf(node)).forEach(this::closeView);
        mover.cancel();
        if (node.diskIsShort()) {
            tally.count(Tally.Event.CRASH_ON_A_FULL_DISK);
        }
        node.recover(random);
        node.unsynced.settle(this, node);
        misses.keySet().removeIf(node::mayHaveEvicted); // The crash may have undone the eviction.
        mover.dropCopiesOf(node);
    }

    void closeView(View view) {
        views.remove(view);
        view.close();
    }

    /** Brings the host up to date after a step, while nothing else runs. */
    void takeStock() {
        stepsTaken++;
        noteHandoffs();
        mover.tidyUpIfEnded();
        forgetEvictedRows();
    }

    void noteHandoffs() {
        for (int partition = 0; partition < owners.length; partition++) {
            Node other = other(owners[partition]);
            if (other.owns(partition)) {
                assertThat(other.states(partition)).as("the new owner").containsOnly(PartitionState.OWNING);
                assertThat(owners[partition].states(partition))
                        .as("the old owner")
                        .containsOnly(PartitionState.RENTING);
                owners[partition].unsynced.handedOff(partition);
                owners[partition] = other;
                tally.count(Tally.Event.HANDOFF);
            }
        }
    }

    /**
     * A node chooses what it evicts, so the model follows it, but only for as many rows as it has counted, and only for the keys that
     * its listener has heard of. Does nothing if a node has crashed and is yet to recover.
     */
    void forgetEvictedRows() {
        long evictions = nodes.stream().mapToLong(Node::newEvictions).sum();
        if (evictions == 0) {
            assertThat(misses.keySet())
                    .as("rows missed, although none was evicted")
                    .isEmpty();
            return;
        }
        List<Node> evicting =
                nodes.stream().filter(node -> node.newEvictions() > 0).toList();
        evicting.forEach(
                node -> node.store().sync()); // An eviction need not be durable, but the model will have seen it.
        if (nodes.stream().anyMatch(Node::hasCrashed)) {
            return;
        }
        evicting.forEach(node -> node.unsynced.synced(writer -> true));
        tally.count(Tally.Event.EVICTION);

        Set<Key> gone = new TreeSet<>(model.copy(key -> setup.mayEvict(key)
                        && !ownerOf(key.partition()).table(key.table()).containsKey(key.id()))
                .keySet());
        gone.forEach(model::remove);
        misses.forEach((key, row) -> {
            // By identity, since a later write may have put an equal row.
            assertNotSame(row, model.get(key), () -> key + " was missed, but is still there.");
            tally.count(Tally.Event.MISS_CONFIRMED_AS_EVICTION);
        });
        gone.addAll(misses.keySet());
        misses.clear();
        assertThat((long) gone.size()).as("rows missing from the caches").isLessThanOrEqualTo(evictions);
        for (Key key : gone) {
            assertTrue(
                    evicting.stream().anyMatch(node -> node.mayHaveEvicted(key)),
                    () -> key + " is missing, but was not evicted.");
            if (setup.listens()) {
                tally.count(Tally.Event.EVICTED_KEY_CONFIRMED_BY_LISTENER);
            }
        }
        nodes.forEach(Node::settleEvictions);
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
        nodes.forEach(Node::freeDisk);
        nodes.forEach(Node::checkForLeaks);
    }

    @Override
    public void close() {
        mover.cancel();
        views.forEach(View::close);
        nodes.forEach(Node::close);
    }
}
