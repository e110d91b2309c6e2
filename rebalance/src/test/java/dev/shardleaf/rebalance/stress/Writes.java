package dev.shardleaf.rebalance.stress;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.shardleaf.Appender;
import dev.shardleaf.Batch;
import dev.shardleaf.BulkLoad;
import dev.shardleaf.Loader;
import dev.shardleaf.PartialBatchException;
import dev.shardleaf.PartialLoadException;
import dev.shardleaf.ShardleafException;
import dev.shardleaf.Table;
import dev.shardleaf.Timed;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Each way to put rows. One that is refused must say which keys it had written, and the model takes its word. */
final class Writes {
    private static final int BATCH_KEYS = 120;

    private Writes() {}

    static void put(Client client) {
        putOne(client, client.row());
    }

    static void putLongRow(Client client) {
        putOne(client, new Timed<>(client.longValue(), Table.NEVER));
    }

    private static void putOne(Client client, Timed<String> row) {
        for (Key key : client.keys(client.anyTable(), 1)) {
            Table<Long, String> table = client.node.table(key.table());
            if (client.attempt(() -> table.put(key.id(), row.value(), row.deadline())) == null) {
                client.wrote(Map.of(key, row));
            }
        }
    }

    static void putAll(Client client) {
        TableKind kind = client.anyTable();
        var rows = client.forEach(client.keys(kind, BATCH_KEYS), () -> new Timed<>(client.value(), Table.NEVER));
        Map<Long, String> entries = new LinkedHashMap<>();
        rows.forEach((key, row) -> entries.put(key.id(), row.value()));
        client.wrote(applied(rows, client.attempt(() -> client.node.table(kind).putAll(entries))));
    }

    static void batch(Client client) {
        TableKind kind = client.anyTable();
        Table<Long, String> table = client.node.table(kind);
        List<Key> keys = client.keys(kind, BATCH_KEYS);
        var rows = client.forEach(keys, () -> client.random.nextInt(5) == 0 ? null : client.row());
        Batch<Long, String> batch = table.newBatch();
        rows.forEach((key, row) -> {
            if (row == null) {
                batch.remove(key.id());
            } else {
                batch.put(key.id(), row.value(), row.deadline());
            }
        });
        client.attempt(() -> table.write(batch));
        IntStream.range(0, keys.size()).filter(i -> !batch.applied(i)).forEach(i -> rows.remove(keys.get(i)));
        client.wrote(rows);
    }

    static void invoke(Client client) {
        for (Key key : client.keys(client.anyTable(), 1)) {
            Table<Long, String> table = client.node.table(key.table());
            Map<Key, Timed<String>> results = new HashMap<>();
            if (client.attempt(() -> table.invoke(key.id(), (id, old) -> edit(client, key, old, results))) == null) {
                client.wrote(results);
            }
        }
    }

    static void invokeAll(Client client) {
        TableKind kind = client.anyTable();
        List<Long> ids = Key.ids(client.keys(kind, BATCH_KEYS));
        Map<Key, Timed<String>> results = new TreeMap<>();
        ShardleafException refusal = client.attempt(() -> client.node
                .table(kind)
                .invokeAll(ids, (id, old) -> edit(client, client.node.key(kind, id), old, results)));
        assertTrue(refusal != null || results.size() == ids.size(), "The closure missed a key.");
        client.wrote(applied(results, refusal));
    }

    /** A closure, which must run once for its key, and keep the row's deadline. */
    private static String edit(Client client, Key key, String old, Map<Key, Timed<String>> results) {
        client.expect(key, old);
        assertFalse(results.containsKey(key), "The closure ran twice.");
        String value = switch (client.random.nextInt(6)) {
            case 0 -> null;
            case 1 -> old;
            case 2 -> Objects.toString(old, "") + "+";
            default -> client.value();
        };
        Instant deadline =
                old == null ? Table.NEVER : client.cluster.model.get(key).deadline();
        results.put(key, value == null ? null : new Timed<>(value, deadline));
        return value;
    }

    static void append(Client client) {
        if (client.ownsNothing()) {
            return;
        }
        TableKind kind = client.anyTable();
        List<String> values = Stream.generate(client::value)
                .limit(client.random.nextInt(1, 30))
                .toList();
        long[] ids = new long[values.size()];
        try (Appender<String> appender = client.node.table(kind).appender()) {
            client.attempt(() -> appender.appendAll(values, ids));
        }
        Map<Key, Timed<String>> rows = new TreeMap<>();
        for (int i = 0; i < ids.length; i++) {
            if (ids[i] != 0) {
                Key key = client.node.key(kind, ids[i]);
                client.expect(key, null);
                rows.put(key, new Timed<>(values.get(i), Table.NEVER));
            }
        }
        if (!client.node.hasCrashed()) {
            rows.keySet().forEach(client.cluster.model::noteGenerated);
        }
        client.wrote(rows);
    }

    static void load(Client client) {
        TableKind kind = client.anyTable();
        var rows = client.forEach(client.keys(kind, BATCH_KEYS), client::row);
        Map<Key, Timed<String>> taken = new TreeMap<>();
        ShardleafException refusal = client.attempt(() -> {
            try (Loader<Long, String> loader = client.node.table(kind).loader()) {
                rows.forEach((key, row) -> {
                    loader.put(key.id(), row.value(), row.deadline());
                    taken.put(key, row);
                });
            }
        });
        if (refusal != null) {
            List<Object> unwritten =
                    PartialLoadException.attachedTo(refusal).orElseThrow().unwrittenKeys();
            taken.keySet().removeIf(key -> unwritten.contains(key.id()));
        }
        client.wrote(taken);
        if (refusal == null && !rows.isEmpty()) {
            client.synced();
        }
    }

    static void bulkLoad(Client client) {
        TableKind kind = client.anyTable();
        var rows = client.forEach(client.keys(kind, BATCH_KEYS), client::row);
        ShardleafException refusal = client.attempt(() -> {
            try (BulkLoad<Long, String> load = client.node.table(kind).bulkLoad(BulkLoad.OnDuplicate.LAST)) {
                try (BulkLoad.Writer<Long, String> writer = load.writer()) {
                    rows.forEach((key, row) -> writer.put(key.id(), row.value(), row.deadline()));
                }
                load.commit();
            }
        });
        if (refusal == null) {
            client.wroteAtomically(rows);
            if (!rows.isEmpty()) {
                client.synced();
            }
        }
    }

    /** Acknowledged writes have their room, so this works on a full disk too. */
    static void sync(Client client) {
        client.node.store().sync();
        client.synced();
    }

    static Map<Key, Timed<String>> applied(Map<Key, Timed<String>> rows, ShardleafException refusal) {
        if (refusal != null) {
            List<Object> ids =
                    PartialBatchException.attachedTo(refusal).orElseThrow().appliedKeys();
            rows.keySet().removeIf(key -> !ids.contains(key.id()));
        }
        return rows;
    }
}
