package dev.shardleaf.rebalance.stress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.shardleaf.Codecs;
import dev.shardleaf.Durability;
import dev.shardleaf.FailingPages;
import dev.shardleaf.IndexKind;
import dev.shardleaf.Store;
import dev.shardleaf.StoreFullException;
import dev.shardleaf.Timed;
import dev.shardleaf.internal.durable.FakeDisk;
import dev.shardleaf.internal.durable.FakeStore;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs each kind of operation again and again from the same state, with its first page allocation failing, then its second, and so on
 * until it needs no more. Each time the rows must be those that the operation said it wrote, the store must go on working, a crash
 * must keep the same rows, and no page may leak.
 */
@Tag("slow")
class AllocationFailureTest {
    private static final int PARTITIONS = 2;
    private static final int KEYS = 100;
    private static final int PAGE_BYTES = 512;
    private static final List<Step> FILL = times(2, Step.BATCH);

    /** Old versions wait on the heap for the last four snapshots, so it takes more to send them to pages. */
    private static final int SNAPSHOTS = 6;

    /** Steps that prepare, and then the steps whose allocations fail. */
    private record Operation(String name, List<Step> before, List<Step> failing) {
        Operation(String name, List<Step> failing) {
            this(name, List.of(), failing);
        }

        @Override
        public String toString() {
            return name;
        }
    }

    private static final Operation EVICTION =
            new Operation("eviction", times(4, Step.PUT, Step.PUT_LONG_ROW, Step.INVOKE));

    static Stream<Arguments> allocating() {
        return onBothIndexes(
                new Operation("put", times(50, Step.PUT)),
                new Operation("long rows", times(3, Step.PUT_LONG_ROW)),
                new Operation("putAll", List.of(Step.PUT_ALL)),
                new Operation("batch", times(3, Step.BATCH)),
                new Operation("invoke", times(30, Step.INVOKE)),
                new Operation("invokeAll", times(2, Step.INVOKE_ALL)),
                new Operation("appender", times(2, Step.APPEND)),
                new Operation("loader", List.of(Step.LOAD)),
                new Operation("bulk load", List.of(Step.BULK_LOAD)),
                new Operation("commit", times(6, Step.TRANSACT)),
                EVICTION,
                new Operation("writes under snapshots", times(SNAPSHOTS, Step.OPEN_SNAPSHOT, Step.PUT, Step.TRANSACT)),
                new Operation(
                        "removals under snapshots",
                        times(3, Step.PUT_ALL),
                        times(SNAPSHOTS, Step.OPEN_SNAPSHOT, Step.REMOVE_ALL, Step.REMOVE_RANGE)),
                new Operation(
                        "expiry under snapshots", times(SNAPSHOTS, Step.OPEN_SNAPSHOT, Step.PASS_TIME, Step.SWEEP)),
                new Operation(
                        "closing snapshots", times(4, Step.OPEN_SNAPSHOT, Step.TRANSACT), times(4, Step.END_VIEW)),
                new Operation("receiving a copy", List.of(Step.START_MOVE), List.of(Step.CHECK_BACKUPS)),
                new Operation(
                        "following",
                        List.of(Step.START_MOVE, Step.CHECK_BACKUPS, Step.BATCH, Step.TRANSACT),
                        List.of(Step.CHECK_BACKUPS)));
    }

    static Stream<Arguments> freeing() {
        return onBothIndexes(
                new Operation("removals", times(4, Step.REMOVE_ALL)),
                new Operation("ranges", times(2, Step.REMOVE_RANGE)),
                new Operation("clear", List.of(Step.CLEAR)),
                new Operation("clear under a snapshot", List.of(Step.OPEN_SNAPSHOT), List.of(Step.CLEAR)),
                new Operation("compaction", times(2, Step.REMOVE_ALL), List.of(Step.COMPACT)),
                new Operation("expiry", times(8, Step.PASS_TIME), List.of(Step.SWEEP)));
    }

    @ParameterizedTest(name = "{0}, {1}")
    @MethodSource("allocating")
    void eachAllocationCanFail(Operation operation, IndexKind index) {
        int allocations = 0;
        while (failsAt(allocations, operation, index)) {
            allocations++;
        }
        assertThat(allocations).as("allocations").isPositive();
    }

    @ParameterizedTest(name = "{0}, {1}")
    @MethodSource("freeing")
    void whatFreesPagesNeedsNone(Operation operation, IndexKind index) {
        assertFalse(failsAt(0, operation, index));
    }

    /** A recovery makes its own pool, so here it is the cap that lets one more page be taken each time. */
    @ParameterizedTest
    @EnumSource
    void aRecoveryCanFailAtEachPageAndChangesNothing(IndexKind index) {
        try (Cluster cluster = new Cluster(setup(index, false), new Tally())) {
            Node node = cluster.nodes.get(0);
            take(
                    List.of(Step.BATCH, Step.CHECKPOINT, Step.BULK_LOAD, Step.BATCH, Step.TRANSACT),
                    cluster,
                    new SplittableRandom(1));
            FakeDisk disk = node.disk().afterProcessCrash();
            Map<Path, byte[]> files = disk.files();
            int pages = 4;
            for (; !recovers(disk, pages, cluster); pages++) {
                assertEquals(files, disk.files()); // A write would have replaced a file's array.
            }
            assertThat(pages).isGreaterThan(20);
        }
    }

    private static boolean recovers(FakeDisk disk, int pages, Cluster cluster) {
        try (FakeStore opened = FakeStore.open(disk, Durability.SYNCED, (long) pages * PAGE_BYTES, PAGE_BYTES)) {
            Store store = cluster.clock.adopt(opened.store());
            TableKind kind = cluster.setup.tables().get(0);
            Map<Key, Timed<String>> rows = new HashMap<>();
            Rows.drain(store.table(kind.name(), Codecs.LONG, Codecs.STRING).scan(), cluster.nodes.get(0), kind, rows);
            Rows.assertSame("the recovered store", cluster.model.copy(key -> true), rows);
            store.verify();
            return true;
        } catch (StoreFullException e) {
            return false;
        }
    }

    /** Returns whether the operation came to the allocation with this number. */
    private static boolean failsAt(int allocation, Operation operation, IndexKind index) {
        boolean evicts = operation.equals(EVICTION);
        try (Cluster cluster = new Cluster(setup(index, evicts), new Tally())) {
            SplittableRandom random = new SplittableRandom(1);
            Node starved = cluster.nodes.get(operation.before().contains(Step.START_MOVE) ? 1 : 0);
            take(FILL, cluster, random);
            take(operation.before(), cluster, random);
            boolean struck;
            // Eviction answers a failure by freeing pages, so the allocations after that one must succeed.
            try (var pages = new FailingPages(starved.store(), allocation, evicts ? 1 : Long.MAX_VALUE)) {
                take(operation.failing(), cluster, random);
                struck = pages.hasStruck();
            }
            cluster.check();
            cluster.views.forEach(View::check);
            take(List.of(Step.TRANSACT), cluster, random);
            cluster.recover(starved, random);
            cluster.finish();
            assertEquals(evicts, starved.evictions() > 0, "whether rows were evicted");
            return struck;
        } catch (RuntimeException | AssertionError e) {
            throw new AssertionError("With allocation " + allocation + " failing: " + e, e);
        }
    }

    private static Setup setup(IndexKind index, boolean evicts) {
        List<TableKind> table = Arrays.stream(TableKind.values())
                .filter(kind -> kind.index == index && kind.evicts == evicts)
                .toList();
        long memoryBytes = (evicts ? 24L : 2_048L) * PAGE_BYTES;
        return new Setup(table, PARTITIONS, KEYS, PAGE_BYTES, memoryBytes, true, Durability.SYNCED, false, false);
    }

    private static void take(List<Step> steps, Cluster cluster, SplittableRandom random) {
        for (Step step : steps) {
            step.takeAs(Client.alone(cluster, cluster.nodes.get(0), random.split()));
            cluster.takeStock();
        }
    }

    private static List<Step> times(int count, Step... steps) {
        return Collections.nCopies(count, steps).stream()
                .flatMap(Arrays::stream)
                .toList();
    }

    private static Stream<Arguments> onBothIndexes(Operation... operations) {
        return Arrays.stream(operations)
                .flatMap(operation -> Arrays.stream(IndexKind.values()).map(index -> Arguments.of(operation, index)));
    }
}
