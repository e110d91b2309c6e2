package dev.shardleaf.internal.journal;

import dev.shardleaf.core.internal.row.RowList;
import java.util.function.Consumer;

/** The rows of a bulk load, written once and committed by one record. Closing it without a commit deletes them. */
public interface LoadJournal extends AutoCloseable {
    LoadJournal NONE = new LoadJournal() {};

    /** A partition that a load writes to. */
    interface Target {
        int number();

        PartitionJournal journal();

        /** Returns the number of stored rows. */
        long size();
    }

    /** Takes one partition's puts and removals, each key once. */
    interface Rows {
        void add(RowList rows, int from, int to);
    }

    /**
     * Has {@code source} write the rows that bring a partition to a position, best in the order of its index. Several
     * threads may call this at once.
     */
    default void write(Target partition, long position, Consumer<Rows> source) {}

    /** Makes the load survive a crash. If this throws, the load must be taken out of memory again. */
    default void commit() {}

    @Override
    default void close() {}
}
