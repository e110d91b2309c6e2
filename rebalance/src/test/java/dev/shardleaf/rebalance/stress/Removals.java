package dev.shardleaf.rebalance.stress;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.shardleaf.IndexKind;
import dev.shardleaf.PartitionStateException;
import dev.shardleaf.Range;
import dev.shardleaf.ShardleafException;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;

/** Each way to remove rows. None may be refused for lack of room. */
final class Removals {
    private Removals() {}

    static void removeAll(Client client) {
        TableKind kind = client.anyTable();
        List<Key> keys = client.keys(kind, 60);
        ShardleafException refusal =
                client.attempt(() -> client.node.table(kind).removeAll(Key.ids(keys)));
        if (refusal == null) {
            removed(client, keys);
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
            assertEquals(keys.size(), client.node.table(kind).removeRange(Range.between(from, to)), "rows removed");
            removed(client, keys);
        }
    }

    static void clear(Client client) {
        TableKind kind = client.anyTable();
        client.node.table(kind).clear();
        removed(client, present(client, key -> key.table() == kind));
    }

    /** The rows stay in their pages until something sweeps them. */
    static void passTime(Client client) {
        client.cluster.clock.advance(Duration.ofMillis(client.random.nextInt(3_000)));
        client.cluster.model.expire(client.cluster.clock.instant());
    }

    private static List<Key> present(Client client, Predicate<Key> wanted) {
        return List.copyOf(client.cluster.model.copy(wanted.and(client::isMine)).keySet());
    }

    private static void removed(Client client, List<Key> keys) {
        client.wrote(client.forEach(keys, () -> null));
    }
}
