package dev.shardleaf.internal.journal;

import dev.shardleaf.core.internal.row.KeyHasher;
import dev.shardleaf.core.internal.row.Secrets;
import dev.shardleaf.internal.definition.TableDefinition;

/** A table's part of a {@link Journal}. */
public interface TableJournal {
    TableJournal NONE = new TableJournal() {};

    /** Returns the hash by which a hash index places the table's keys. The table asks once. */
    default KeyHasher secret() {
        return Secrets.fresh();
    }

    /** Returns a new journal for a partition that is in its initial state. */
    default PartitionJournal partition(int number) {
        return PartitionJournal.NONE;
    }

    /** Records another definition for the table, and syncs it. If this throws, the table must keep the one that it has. */
    default void redefined(TableDefinition definition) {}

    /** Records the table's end. What is recorded of it later is ignored. */
    default void dropped() {}

    /** Admits a bulk load. Hold its partitions exclusively from before this call until the result is closed. */
    default LoadJournal beginLoad() {
        return LoadJournal.NONE;
    }
}
