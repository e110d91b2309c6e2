package dev.shardleaf.rebalance.stress;

import dev.shardleaf.ConflictException;
import dev.shardleaf.ShardleafException;
import dev.shardleaf.Table;
import dev.shardleaf.Timed;
import dev.shardleaf.Transaction;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;

/** Snapshots and transactions, both brief ones and those that stay open for many steps. */
final class Transactions {
    private static final int MAX_OPEN_VIEWS = 6;

    private Transactions() {}

    /** Reads and writes keys of several tables, and commits at once. */
    static void transact(Client client) {
        var rows = changes(client, key -> true);
        ShardleafException refusal = client.attempt(() -> {
            try (Transaction transaction = client.node.store().begin()) {
                rows.keySet()
                        .forEach(key -> client.expect(key, transaction.get(client.node.table(key.table()), key.id())));
                commit(client, transaction, rows);
            }
        });
        if (refusal == null) {
            client.wroteAtomically(rows);
        }
    }

    static void writeUnderSnapshot(Client client) {
        try (View view = View.snapshot(client)) {
            Writes.batch(client);
            view.check();
        }
    }

    static void openSnapshot(Client client) {
        keep(client, View::snapshot);
    }

    static void begin(Client client) {
        keep(client, View::transaction);
    }

    static void checkView(Client client) {
        if (!client.cluster.views.isEmpty()) {
            client.oneOf(client.cluster.views).check();
        }
    }

    /** Closes one of the node's views, in any order. A transaction first tries to commit. */
    static void endView(Client client) {
        List<View> views = client.cluster.views.stream()
                .filter(view -> view.isOf(client.node))
                .toList();
        if (!views.isEmpty()) {
            View view = client.oneOf(views);
            view.check();
            if (view.transaction() != null) {
                commitLate(client, view);
            }
            client.cluster.closeView(view);
        }
    }

    private static void keep(Client client, Function<Client, View> open) {
        if (client.cluster.views.size() < MAX_OPEN_VIEWS) {
            client.cluster.views.add(open.apply(client));
        }
    }

    /** The first committer wins, so this must lose if a key that it puts has been given another row meanwhile. */
    private static void commitLate(Client client, View view) {
        var rows = changes(client, view::covers);
        try {
            if (client.attempt(() -> commit(client, view.transaction(), rows)) != null) {
                return;
            }
        } catch (ConflictException e) {
            client.cluster.tally.count(Tally.Event.CONFLICT);
            return;
        }
        rows.forEach((key, row) -> {
            Timed<String> overwritten = client.cluster.model.get(key);
            if (row != null && overwritten != null) {
                Rows.assertSame("a commit that had no conflict", key, overwritten, view.get(key));
            }
        });
        client.wroteAtomically(rows);
    }

    private static Map<Key, Timed<String>> changes(Client client, Predicate<Key> allowed) {
        int most = client.random.nextBoolean() ? 2 : 30;
        List<Key> keys = client.cluster.setup.tables().stream()
                .flatMap(kind -> client.keys(kind, most).stream())
                .filter(allowed)
                .toList();
        return client.forEach(keys, () -> client.random.nextInt(5) == 0 ? null : client.row());
    }

    private static void commit(Client client, Transaction transaction, Map<Key, Timed<String>> rows) {
        rows.forEach((key, row) -> {
            Table<Long, String> table = client.node.table(key.table());
            if (row == null) {
                transaction.remove(table, key.id());
            } else {
                transaction.put(table, key.id(), row.value(), row.deadline());
            }
        });
        transaction.commit();
        client.cluster.tally.count(Tally.Event.COMMIT);
    }
}
