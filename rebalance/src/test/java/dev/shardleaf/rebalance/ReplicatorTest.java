package dev.shardleaf.rebalance;

import static dev.shardleaf.PartitionState.BACKUP;
import static dev.shardleaf.PartitionState.EVICTED;
import static dev.shardleaf.PartitionState.OWNING;
import static dev.shardleaf.PartitionState.RENTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.PartitionStateException;
import dev.shardleaf.Range;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Replicators on loopback. The orders of events that could lose a write are the cluster simulation's to find. */
@Tag("slow")
class ReplicatorTest extends TwoNodes {
    private static final int PARTITIONS = 8;

    private record Host(Store store, Table<Long, String> users, Replicator node) {}

    @TempDir
    Path directory;

    private int assignments;

    private Host host() {
        return host(newStore(Store.builder()), builder -> {});
    }

    private Host host(Store store, Consumer<Replicator.Builder> settings) {
        Table<Long, String> users = load(store, PARTITIONS, 0);
        Replicator.Builder builder = Replicator.builder(store, USERS);
        settings.accept(builder);
        return new Host(store, users, closeLater(builder.start()));
    }

    private Assignment assignment(int copies, Host... members) {
        return Assignment.rendezvous(
                ++assignments,
                Stream.of(members).map(host -> host.node.address()).toList(),
                copies);
    }

    private static void settle(Assignment assignment, Host... hosts) {
        Stream.of(hosts).forEach(host -> host.node.assign(assignment));
        Stream.of(hosts).forEach(host -> host.node.settled().join());
    }

    private static Host ownerOf(long key, Host... hosts) {
        InetSocketAddress owner = hosts[0].node.ownerOf(hosts[0].users, key).orElseThrow();
        return Stream.of(hosts)
                .filter(host -> host.node.address().equals(owner))
                .findAny()
                .orElseThrow();
    }

    private static Map<Long, String> write(int keys, Host... hosts) {
        Map<Long, String> written = new TreeMap<>();
        List<CompletableFuture<Void>> waits = new ArrayList<>();
        for (long key = 0; key < keys; key++) {
            Host owner = ownerOf(key, hosts);
            owner.users.put(key, valueOf(key));
            waits.add(owner.node.replicated(owner.users, key));
            written.put(key, valueOf(key));
        }
        waits.forEach(CompletableFuture::join);
        return written;
    }

    private static void assertRows(Map<Long, String> expected, int copies, Host... hosts) {
        Map<Long, String> owned = new TreeMap<>();
        Stream.of(hosts)
                .forEach(host -> owned.putAll(contents(host.users.only(OWNING).scan())));
        assertThat(owned).isEqualTo(expected);
        assertThat(Stream.of(hosts).mapToLong(host -> host.users.size()).sum())
                .isEqualTo((long) copies * expected.size());
    }

    @Test
    void nodesJoinFailAndLeave() {
        Host a = host(), b = host(), c = host();
        Assignment first = assignment(2, a, b);
        settle(first, a, b);
        Map<Long, String> rows = write(500, a, b);

        settle(assignment(2, a, b, c), a, b, c);
        a.node.assign(first);
        assertRows(rows, 2, a, b, c);

        a.node.close();
        settle(assignment(2, b, c), b, c);
        assertRows(rows, 2, b, c);
        assertThat(states(a.users)).doesNotContain(OWNING);

        Host d = host();
        settle(assignment(1, d), d, b, c);
        assertRows(rows, 1, d, b, c);
    }

    @Test
    void onlyTheOwnerTakesAndReplicatesWrites() {
        Host a = host(), b = host();
        assertThatThrownBy(() -> a.users.put(1L, "early")).isInstanceOf(PartitionStateException.class);
        assertThat(a.node.ownerOf(a.users, 1L)).isEmpty();
        settle(assignment(2, a, b), a, b);
        Host backup = ownerOf(1, a, b).equals(a) ? b : a;

        assertThatThrownBy(() -> backup.users.put(1L, "no")).isInstanceOf(PartitionStateException.class);
        assertThatThrownBy(() -> backup.node.replicated(backup.users, 1L).join())
                .hasMessageContaining("does not own");
    }

    @Test
    void aWriteThatIsRolledBackBeforeItsThreadAsksIsNotConfirmed() throws Exception {
        Host a = host(), b = host();
        ExecutorService early = newThread(), late = newThread(), idle = newThread();
        int partition = a.users.partitionOf(1L);
        Callable<Boolean> isConfirmed = () -> a.node.replicated(partition)
                .handle((done, failure) -> failure == null)
                .get();
        List<InetSocketAddress> both = List.of(a.node.address(), b.node.address());
        settle(Assignment.of(++assignments, both, any -> both), a, b);
        early.submit(() -> a.users.put(1L, "kept")).get();
        assertThat(isConfirmed.call()).isTrue();

        // The backup takes over at another address, so the owner hears nothing of it.
        b.node.close();
        Host heir = host(b.store, builder -> {});
        settle(assignment(1, heir), heir);
        a.users.put(1L, "lost");
        late.submit(() -> a.users.put(1L, "lost too")).get();
        List<InetSocketAddress> back = List.of(a.node.address(), heir.node.address());
        settle(Assignment.of(++assignments, back, any -> back), a, heir);

        assertThat(a.users.get(1L)).isEqualTo("kept");
        assertThat(idle.submit(isConfirmed).get()).as("for another thread").isFalse();
        late.submit(() -> a.users.put(1L, "on top")).get();
        assertThat(late.submit(isConfirmed).get()).as("under a later write").isFalse();
        assertThat(isConfirmed.call()).isFalse();
        assertThat(isConfirmed.call()).as("a second time").isFalse();
        assertThat(early.submit(isConfirmed).get()).as("a write that was kept").isTrue();

        a.users.put(1L, "repeated");
        assertThat(isConfirmed.call()).isTrue();
        assertThat(idle.submit(isConfirmed).get()).isTrue();
    }

    @Test
    void repeatingOneLostWriteConfirmsNoOther() throws Exception {
        Host a = host(), b = host();
        int partition = a.users.partitionOf(1L);
        List<Long> keys = LongStream.range(0, 10_000)
                .boxed()
                .filter(key -> a.users.partitionOf(key) == partition)
                .limit(3)
                .toList();
        Predicate<Long> isConfirmed = key -> a.node.replicated(a.users, key)
                .handle((done, failure) -> failure == null)
                .join();
        List<InetSocketAddress> both = List.of(a.node.address(), b.node.address());
        settle(Assignment.of(++assignments, both, any -> both), a, b);

        b.node.close();
        Host heir = host(b.store, builder -> {});
        settle(assignment(1, heir), heir);
        keys.forEach(key -> a.users.put(key, "lost"));
        List<InetSocketAddress> back = List.of(a.node.address(), heir.node.address());
        settle(Assignment.of(++assignments, back, any -> back), a, heir);

        for (long key : keys) {
            assertThat(isConfirmed.test(key)).isFalse();
            a.users.put(key, "repeated");
            assertThat(isConfirmed.test(key)).isTrue();
        }
        assertThat(isConfirmed.test(keys.get(0))).as("once nothing is owed").isTrue();
    }

    /** The owner cannot know that the key is absent, if another has taken over. */
    @Test
    void aWriteThatChangesNothingNeedsABackupToo() {
        Host a = host(), b = host();
        List<InetSocketAddress> both = List.of(a.node.address(), b.node.address());
        settle(Assignment.of(++assignments, both, any -> both), a, b);
        int partition = a.users.partitionOf(7L);
        for (Runnable write :
                List.<Runnable>of(() -> a.users.remove(7L), a.users::clear, () -> a.users.removeRange(Range.all()))) {
            long confirmed = b.users.partition(partition).position();
            write.run();
            a.node.replicated(a.users, 7L).join();
            assertThat(b.users.partition(partition).position()).isGreaterThan(confirmed);
        }
    }

    @Test
    void aWriteThatIsHandedOffAndComesBackIsConfirmed() {
        Host a = host(), b = host();
        settle(assignment(1, a), a, b);
        a.users.put(1L, "long ago");

        settle(assignment(1, b), a, b);
        settle(assignment(1, a), a, b);

        assertThat(a.node.replicated(a.users, 1L)).succeedsWithin(WAIT);
    }

    private ExecutorService newThread() {
        ExecutorService thread = Executors.newSingleThreadExecutor();
        closeLater(thread::shutdown);
        return thread;
    }

    @Test
    void aLeaverThatMissesTheLastAssignmentSettlesToo() {
        Host a = host(), b = host();
        settle(assignment(2, a, b), a, b);
        a.node.assign(assignment(1, b));

        settle(assignment(1, b), b);

        assertThat(a.node.settled()).succeedsWithin(WAIT);
        assertThat(states(a.users)).containsOnly(EVICTED);
    }

    @Test
    void aWriteWaitsForABackupOnlyUntilTheTimeout() {
        Host a = host(source, builder -> builder.timeout(Duration.ofSeconds(1))), b = host();
        List<InetSocketAddress> both = List.of(a.node.address(), b.node.address());
        settle(Assignment.of(1, both, partition -> both), a, b);

        b.node.close();
        a.users.put(1L, "alone");

        assertThatThrownBy(() -> a.node.replicated(a.users, 1L).join()).hasCauseInstanceOf(TimeoutException.class);
    }

    @Test
    void aLostPartitionWaitsForItsCopyOrForTheHost() {
        Host a = host(), b = host(), c = host();
        Assignment first = assignment(1, a);
        settle(first, a, b, c);
        Map<Long, String> rows = write(100, a);
        a.node.close();

        Assignment second = assignment(2, b, c);
        b.node.assign(second);
        c.node.assign(second);
        waitUntil(() -> b.node.progress().lost().size() == PARTITIONS
                && c.node.progress().lost().size() == PARTITIONS);
        assertThat(states(b.users)).containsOnly(EVICTED);
        b.node.assign(assignment(1, b));
        waitUntil(() -> b.node.progress().assignment() == assignments
                && b.node.progress().lost().size() == PARTITIONS);
        second = assignment(2, b, c);
        b.node.assign(second);
        c.node.assign(second);
        waitUntil(() -> Stream.of(b, c)
                .map(host -> host.node.progress())
                .allMatch(progress ->
                        progress.assignment() == assignments && progress.lost().size() == PARTITIONS));

        b.node.startEmpty(0);
        c.node.startEmpty(0);
        waitUntil(() -> b.node.ownerOf(0).isPresent() && c.node.ownerOf(0).isPresent());
        a.users.partition(0).drop();
        rows.keySet().removeIf(key -> a.users.partitionOf(key) == 0);
        settle(second, host(a.store, builder -> {}), b, c);
        assertRows(rows, 2, a, b, c);
    }

    @Test
    void rowsThatWereLoadedBeforeAreKept() {
        Map<Long, String> rows = contents(load(source, PARTITIONS, 1000));
        Host a = host(source, builder -> {}), b = host();

        settle(assignment(2, a, b), a, b);

        assertRows(rows, 2, a, b);
    }

    @Test
    void aClusterOfDirectoriesRestartsWithItsNumbersFromOne() {
        Map<Long, String> rows = Map.of();
        for (int life = 0; life < 2; life++) {
            try (Store first = Store.builder().directory(directory.resolve("a")).open();
                    Store second =
                            Store.builder().directory(directory.resolve("b")).open()) {
                Host a = host(first, builder -> {}), b = host(second, builder -> {});
                assignments = life == 0 ? 50 : 0;
                settle(assignment(2, a, b), a, b);
                assertRows(rows, 2, a, b);
                rows = write(100 + life, a, b);
                a.node.close();
                b.node.close();
                first.verify();
                second.verify();
            }
        }
    }

    @Test
    void twoClustersThatMeetLoseNoRow() {
        Host a = host(), b = host();
        settle(assignment(1, a), a);
        settle(assignment(1, b), b);
        write(100, a);
        Map<Long, String> rows = write(200, b);

        Assignment both = assignment(2, a, b);
        a.node.assign(both);
        b.node.assign(both);
        waitUntil(() -> a.node.progress().conflicts().size() == PARTITIONS);
        assertThat(b.node.progress().conflicts()).isEmpty();
        assertThat(a.users.size()).isEqualTo(100);
        assertThat(b.users.size()).isEqualTo(200);

        IntStream.range(0, PARTITIONS)
                .forEach(partition -> a.users.partition(partition).drop());
        settle(both, a, b);
        assertRows(rows, 2, a, b);
    }

    @Test
    void aNodeWithNoRoomStopsNoOwner() {
        Host a = host(), small = host(newStore(Store.builder().maxMemory(1 << 20)), builder -> {});
        settle(assignment(1, a), a);
        a.users.put(1L, "x".repeat(2 << 20));

        Assignment toSmall = assignment(1, small);
        a.node.assign(toSmall);
        small.node.assign(toSmall);
        waitUntil(() -> small.node.progress().partitionsSettled() == PARTITIONS - 1);

        a.users.put(1L, "fits");
        a.node.replicated(a.users, 1L).handle((done, handedOff) -> null).join();
        settle(toSmall, a, small);
        assertThat(small.users.get(1L)).isEqualTo("fits");
    }

    @Test
    void aNodeThatLosesATableStopsWritingTheOthers() {
        Table<Long, String> users = load(source, PARTITIONS, 10);
        load(source, "orders", PARTITIONS, 10);
        Replicator node = closeLater(Replicator.builder(source, USERS, "orders").start());
        node.assign(Assignment.rendezvous(1, List.of(node.address()), 1));
        node.settled().join();

        source.dropTable("orders");

        assertThat(node.settled()).failsWithin(WAIT);
        assertThat(states(users)).containsOnly(RENTING);
    }

    @Test
    void aPartitionThatTheHostOwnsByItselfIsTakenBack() {
        Host a = host(), b = host();
        settle(assignment(1, a), a, b);

        b.users.partition(0).own();

        waitUntil(() -> b.users.partition(0).state() == EVICTED);
        assertThat(states(a.users)).containsOnly(OWNING);
    }

    @Test
    void aBackupThatTheHostDropsIsCopiedAgain() {
        Host a = host(), b = host();
        List<InetSocketAddress> both = List.of(a.node.address(), b.node.address());
        settle(Assignment.of(1, both, partition -> both), a, b);
        Map<Long, String> rows = write(100, a, b);

        b.users.partition(0).drop();

        waitUntil(() -> b.users.partition(0).state() == BACKUP);
        assertRows(rows, 2, a, b);
    }

    @Test
    void aNodeWithAnotherTokenGetsNothing() {
        Host a = host(source, builder -> builder.token("one")),
                stranger = host(target, builder -> builder.token("two"));
        settle(assignment(1, a), a);
        write(100, a);

        stranger.node.assign(assignment(1, stranger, a));

        assertThat(stranger.node.settled()).failsWithin(Duration.ofMillis(700));
        assertThat(stranger.users.size()).isZero();
        assertThat(states(a.users)).containsOnly(OWNING);
    }

    @Test
    void badArgumentsAreRefusedAtOnce() {
        Host a = host();
        List<InetSocketAddress> one = List.of(a.node.address());
        load(a.store, "other", 3, 0);

        assertThatThrownBy(() -> Replicator.builder(a.store, "missing").start())
                .hasMessageContaining("no table 'missing'");
        assertThatThrownBy(() -> Replicator.builder(a.store, USERS, "other").start())
                .hasMessageContaining("partition counts");
        assertThatThrownBy(() -> Replicator.builder(a.store, USERS)
                        .bind(new InetSocketAddress(0))
                        .start())
                .hasMessageContaining("Set tls or a token");
        assertThatThrownBy(() -> a.node.replicated(load(source, PARTITIONS, 0), 1L))
                .hasMessageContaining("not replicated here");
        assertThatThrownBy(() -> a.node.ownerOf(PARTITIONS)).hasMessageContaining("no partition 8");
        assertThatThrownBy(() -> Assignment.rendezvous(-1, one, 1)).hasMessageContaining("number");
        assertThatThrownBy(() -> Assignment.rendezvous(1, List.of(), 1)).hasMessageContaining("at least one member");
        assertThatThrownBy(() -> a.node.assign(Assignment.of(1, one, partition -> List.of())))
                .hasMessageContaining("different members");

        a.node.close();
        assertThatThrownBy(() -> a.node.replicated(0).join()).hasMessageContaining("closed");
        assertThatThrownBy(() -> a.node.settled().join()).hasMessageContaining("closed");
    }

    @Test
    void rendezvousIsEvenAndMovesOnlyANewMembersShare() {
        List<InetSocketAddress> nodes = IntStream.range(7000, 7005)
                .mapToObj(port -> new InetSocketAddress(InetAddress.getLoopbackAddress(), port))
                .toList();
        Assignment four = Assignment.rendezvous(1, nodes.subList(0, 4), 2);
        Assignment five = Assignment.rendezvous(2, nodes, 2);
        Map<InetSocketAddress, Integer> owned = new HashMap<>();

        for (int partition = 0; partition < 5000; partition++) {
            List<InetSocketAddress> stayed = five.holders(partition).stream()
                    .filter(node -> node.getPort() < 7004)
                    .toList();
            assertThat(four.holders(partition)).startsWith(stayed.toArray(InetSocketAddress[]::new));
            owned.merge(five.holders(partition).get(0), 1, Integer::sum);
        }

        assertThat(owned.values()).hasSize(5).allMatch(count -> count > 900 && count < 1100);
    }
}
