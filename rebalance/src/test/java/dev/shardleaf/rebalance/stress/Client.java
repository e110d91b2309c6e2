package dev.shardleaf.rebalance.stress;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.shardleaf.ConflictException;
import dev.shardleaf.DiskFullException;
import dev.shardleaf.Durability;
import dev.shardleaf.PartitionState;
import dev.shardleaf.PartitionStateException;
import dev.shardleaf.ShardleafException;
import dev.shardleaf.SnapshotTooOldException;
import dev.shardleaf.StoreFullException;
import dev.shardleaf.Table;
import dev.shardleaf.Timed;
import java.time.Instant;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** One thread's use of one node. It makes up keys and rows, judges what the node answers, and tells the model what has changed. */
final class Client {
    /** Values are cut from this, so that two of them have much in common, as old versions like. */
    private static final String TEXT = new SplittableRandom(0)
            .ints(1 << 16, 'a', 'z' + 1)
            .mapToObj(Character::toString)
            .collect(Collectors.joining());

    final Cluster cluster;
    final Node node;
    final SplittableRandom random;
    private final BitSet owned = new BitSet();
    private final int lane;
    private final int lanes;
    private final int stepNumber;

    /** Creates one of several clients that race. It has every {@code lanes}th key to itself, so the model is exact for those. */
    Client(Cluster cluster, Node node, SplittableRandom random, int lane, int lanes) {
        this.cluster = cluster;
        this.node = node;
        this.random = random;
        this.lane = lane;
        this.lanes = lanes;
        stepNumber = cluster.stepsTaken();
        IntStream.range(0, cluster.setup.partitions()).filter(node::owns).forEach(owned::set);
    }

    static Client alone(Cluster cluster, Node node, SplittableRandom random) {
        return new Client(cluster, node, random, 0, 1);
    }

    boolean ownsNothing() {
        return owned.isEmpty();
    }

    boolean isRacing() {
        return lanes > 1;
    }

    boolean isMine(Key key) {
        return owned.get(key.partition()) && key.id() % lanes == lane;
    }

    <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    TableKind anyTable() {
        return oneOf(cluster.setup.tables());
    }

    /** Returns different keys of this client's, either neighbours or scattered. There may be none. */
    List<Key> keys(TableKind table, int most) {
        int all = cluster.setup.keys();
        int count = 1 + random.nextInt(most);
        long first = random.nextLong(all);
        LongStream ids = random.nextBoolean()
                ? LongStream.range(first, first + count).map(id -> id % all)
                : random.longs(count, 0, all);
        return ids.distinct()
                .mapToObj(id -> node.key(table, id))
                .filter(this::isMine)
                .toList();
    }

    /** Returns a value that is mostly short, and now and then longer than a page. */
    String value() {
        return random.nextInt(50) == 0 ? longValue() : value(random.nextInt(300));
    }

    String longValue() {
        int pageBytes = cluster.setup.pageBytes();
        return value(random.nextInt(pageBytes / 2, 4 * pageBytes));
    }

    /** Returns a row, which one time in four has a deadline. */
    Timed<String> row() {
        Instant soon = cluster.clock.instant().plusMillis(1 + random.nextInt(10_000));
        return new Timed<>(value(), random.nextInt(4) == 0 ? soon : Table.NEVER);
    }

    Map<Key, Timed<String>> forEach(List<Key> keys, Supplier<Timed<String>> row) {
        Map<Key, Timed<String>> rows = new LinkedHashMap<>();
        keys.forEach(key -> rows.put(key, row.get()));
        return rows;
    }

    /** Checks a value that the node has shown. A missing row must prove after the step to have been evicted. */
    void expect(Key key, String found) {
        if (found == null && cluster.model.get(key) != null && cluster.setup.mayEvict(key)) {
            cluster.missed(key);
        } else {
            assertEquals(Rows.valueOf(cluster.model.get(key)), found, key::toString);
        }
    }

    /** Runs a call, and returns null, or the exception if the node had a reason to refuse it. */
    ShardleafException attempt(Runnable call) {
        try {
            call.run();
            return null;
        } catch (ShardleafException e) {
            if (!isExcused(e)) {
                throw e;
            }
            if (e instanceof StoreFullException) {
                cluster.tally.count(Tally.Event.FULL_STORE);
            } else if (e instanceof DiskFullException) {
                cluster.refusedByFullDisk(node);
            } else if (e instanceof ConflictException) {
                cluster.tally.count(Tally.Event.CONFLICT);
            }
            return e;
        }
    }

    /** Runs a call that needs no memory, and returns whether the disk had room for it. */
    boolean attemptOnDisk(Runnable call) {
        ShardleafException refusal = attempt(call);
        if (refusal != null && !(refusal instanceof DiskFullException)) {
            throw refusal;
        }
        return refusal == null;
    }

    /** Records rows that were written one by one. */
    void wrote(Map<Key, Timed<String>> rows) {
        record(rows, false);
    }

    void wroteAtomically(Map<Key, Timed<String>> rows) {
        record(rows, true);
    }

    /** Notes that a call has synced. That covers the earlier steps and this client's own changes, but not its rivals'. */
    void synced() {
        if (!node.hasCrashed()) {
            node.unsynced.synced(writer -> writer.equals(this) || writer.stepNumber < stepNumber);
        }
    }

    private void record(Map<Key, Timed<String>> rows, boolean atomic) {
        if (rows.isEmpty()) {
            return;
        }
        if (node.hasCrashed()) {
            cluster.tally.count(Tally.Event.CHANGE_IN_DOUBT);
            node.unsynced.add(this, rows, atomic, false);
            return;
        }
        if (cluster.setup.durability() == Durability.BACKGROUND) {
            node.unsynced.add(this, rows, atomic, true);
        }
        cluster.model.apply(rows);
        if (rows.values().stream().anyMatch(Objects::nonNull) && node.isBackFromFullDisk()) {
            cluster.tally.count(Tally.Event.WRITE_AFTER_A_FULL_DISK);
        }
    }

    private boolean isExcused(ShardleafException refusal) {
        boolean racing = isRacing();
        if (refusal instanceof DiskFullException) {
            return node.diskIsShort();
        }
        if (refusal instanceof PartitionStateException sealed) {
            return racing && sealed.state() == PartitionState.RENTING;
        }
        if (refusal instanceof ConflictException) {
            return racing || cluster.setup.tight(); // One of its rows was swept or evicted.
        }
        return cluster.setup.tight()
                && (refusal instanceof StoreFullException || refusal instanceof SnapshotTooOldException);
    }

    private String value(int length) {
        String stamp = "%016x".formatted(random.nextLong());
        return stamp + TEXT.substring(0, length);
    }
}
