package dev.shardleaf.rebalance.stress;

import dev.shardleaf.Timed;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Each way to read the current rows. */
final class Reads {
    private Reads() {}

    static void get(Client client) {
        TableKind kind = client.anyTable();
        client.keys(kind, 20)
                .forEach(key -> client.expect(key, client.node.table(kind).get(key.id())));
    }

    static void getAll(Client client) {
        TableKind kind = client.anyTable();
        List<Key> keys = client.keys(kind, 200);
        List<String> values = client.node.table(kind).getAll(Key.ids(keys));
        for (int i = 0; i < keys.size(); i++) {
            client.expect(keys.get(i), values.get(i));
        }
    }

    /** Whatever others do to the keys around them, a scan must yield each of the client's own exactly once. */
    static void scan(Client client) {
        TableKind kind = client.anyTable();
        int partition = client.random.nextInt(client.cluster.setup.partitions());
        if (client.cluster.ownerOf(partition).equals(client.node)) {
            Map<Key, Timed<String>> found = new TreeMap<>();
            Rows.drain(client.node.table(kind).partition(partition).scan(), client.node, kind, found);
            var expected = client.cluster.model.copy(key -> key.table() == kind && key.partition() == partition);
            Stream.concat(found.keySet().stream(), expected.keySet().stream())
                    .filter(client::isMine)
                    .forEach(key -> client.expect(key, Rows.valueOf(found.get(key))));
        }
    }
}
