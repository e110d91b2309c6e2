package dev.shardleaf.rebalance.stress;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.shardleaf.DiskFullException;
import dev.shardleaf.IndexKind;
import dev.shardleaf.PartitionStateException;
import dev.shardleaf.Range;
import dev.shardleaf.ShardleafException;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Each way to remove rows. None may be refused for lack of memory. */
final class Removals {
    private Removals() {}

    static void removeAll(Client client) {
        TableKind kind = client.anyTable();
        List<Key> keys = client.keys(kind, 60);
        ShardleafException refusal =
                client.attempt(() -> client.node.table(kind).removeAll(Key.ids(keys)));
        if (refusal == null) {
            removed(client, keys);
        } else if (refusal instanceof DiskFullException) {
            client.wrote(Writes.applied(client.forEach(keys, () -> null), refusal));
        } else if (!(refusal instanceof PartitionStateException)) {
            throw refusal;
        }
    }

    static void removeRange(Client client) {
        TableKind kind = client.anyTable();
        if (kind.index == IndexKind.TREE) {
            long from = client.random.nextLong(client.cluster.setup.keys());
            long to = client.random.nextInt(4) == 0 ? Long.MAX_VALUE : from + client.random.nextInt(100);
            List<Key> keys = present(client, key -> key.table() == kind && key.id() >= from && key.id() < to);
            boolean done = client.attemptOnDisk(() -> assertEquals(
                    keys.size(), client.node.table(kind).removeRange(Range.between(from, to)), "rows removed"));
            removed(client, done ? keys : goneBeforeRefusal(client, keys, false));
        }
    }

    static void clear(Client client) {
        TableKind kind = client.anyTable();
        List<Key> keys = present(client, key -> key.table() == kind);
        boolean done = client.attemptOnDisk(client.node.table(kind)::clear);
        removed(client, done ? keys : goneBeforeRefusal(client, keys, true));
    }

    /** The rows stay in their pages until something sweeps them. */
    static void passTime(Client client) {
        client.cluster.clock.advance(Duration.ofMillis(client.random.nextInt(3_000)));
        client.cluster.model.expire(client.cluster.clock.instant());
    }

    /** Returns the keys that a refused call has removed. They must be the first ones of each partition, or else all or none. */
    private static List<Key> goneBeforeRefusal(Client client, List<Key> keys, boolean allOrNone) {
        List<Key> gone =
                keys.stream().filter(key -> client.node.read(key) == null).toList();
        gone.stream().collect(Collectors.groupingBy(Key::partition)).forEach((partition, ofPartition) -> {
            List<Key> asked =
                    keys.stream().filter(key -> key.partition() == partition).toList();
            assertEquals(allOrNone ? asked : asked.subList(0, ofPartition.size()), ofPartition, "keys removed");
        });
        return gone;
    }

    private static List<Key> present(Client client, Predicate<Key> wanted) {
        return List.copyOf(client.cluster.model.copy(wanted.and(client::isMine)).keySet());
    }

    private static void removed(Client client, List<Key> keys) {
        client.wrote(client.forEach(keys, () -> null));
    }
}
