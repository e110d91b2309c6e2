package dev.shardleaf.rebalance.stress;

import java.util.Collection;
import java.util.List;

/** A key of one of the tables. */
record Key(TableKind table, long id, int partition) implements Comparable<Key> {
    @Override
    public int compareTo(Key other) {
        return table != other.table ? table.compareTo(other.table) : Long.compare(id, other.id);
    }

    static List<Long> ids(Collection<Key> keys) {
        return keys.stream().map(Key::id).toList();
    }
}
