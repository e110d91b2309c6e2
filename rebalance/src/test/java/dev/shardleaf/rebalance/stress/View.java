package dev.shardleaf.rebalance.stress;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.shardleaf.ReadView;
import dev.shardleaf.Snapshot;
import dev.shardleaf.Timed;
import dev.shardleaf.Transaction;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** An open snapshot or transaction, and the rows that it must go on showing: those of the client that opened it. */
final class View implements AutoCloseable {
    private final Client opener;
    private final ReadView view;
    private final Runnable close;
    private final Map<Key, Timed<String>> rows;
    private boolean knowsEvictions;

    private View(Client opener, ReadView view, Runnable close) {
        this.opener = opener;
        this.view = view;
        this.close = close;
        rows = opener.cluster.model.copy(opener::isMine);
        if (opener.cluster.setup.tight()) {
            check();
        }
    }

    static View snapshot(Client client) {
        Snapshot snapshot = client.node.store().snapshot();
        return new View(client, snapshot, snapshot::close);
    }

    static View transaction(Client client) {
        Transaction transaction = client.node.store().begin();
        return new View(client, transaction, transaction::close);
    }

    boolean isOf(Node node) {
        return opener.node.equals(node);
    }

    /** Returns the transaction, or null for a snapshot. */
    Transaction transaction() {
        return view instanceof Transaction transaction ? transaction : null;
    }

    boolean covers(Key key) {
        return opener.isMine(key);
    }

    Timed<String> get(Key key) {
        return rows.get(key);
    }

    void check() {
        boolean readable = opener.attempt(this::compare) == null;
        opener.cluster.tally.count(readable ? Tally.Event.VIEW_CHECKED : Tally.Event.VIEW_GIVEN_UP);
    }

    private void compare() {
        Map<Key, Timed<String>> found = new HashMap<>();
        for (TableKind kind : opener.cluster.setup.tables()) {
            Rows.drain(view.scan(opener.node.table(kind)), opener.node, kind, found);
        }
        found.keySet().removeIf(key -> !covers(key));
        if (!knowsEvictions) { // Rows may go while it opens, but none from then on.
            List<Key> missing = rows.keySet().stream()
                    .filter(key -> opener.cluster.setup.mayEvict(key) && !found.containsKey(key))
                    .toList();
            missing.forEach(opener.cluster::missed);
            missing.forEach(rows::remove);
            knowsEvictions = true;
        }
        Rows.assertSame("a view of " + opener.node, rows, found);

        TableKind kind = opener.anyTable();
        List<Key> keys = opener.keys(kind, 100);
        List<String> expected = keys.stream().map(key -> Rows.valueOf(get(key))).toList();
        assertEquals(expected, view.getAll(opener.node.table(kind), Key.ids(keys)), keys::toString);
    }

    @Override
    public void close() {
        close.run();
    }
}
