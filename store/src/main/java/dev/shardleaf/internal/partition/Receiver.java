package dev.shardleaf.internal.partition;

import dev.shardleaf.core.internal.row.RowList;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** What a partition knows of the transfer that is filling it, or keeping it current. */
public interface Receiver {
    /** Returns the source's position that the complete rows have reached. Any thread may ask. */
    long position();

    /** Returns the last complete rows, which a copy may have displaced, or null if there are none. */
    @Nullable
    PartitionData completeData();

    /** Returns whether the host may write to the copy at all. */
    boolean takesHostWrites();

    /** Returns whether the host has written each of these keys since the transfer began. */
    boolean hostHasWritten(RowList keys, int from, int to);

    /** Remembers the keys that a write of the host's has applied, and whether each had a row. The caller has the turn. */
    void noteHostWrites(RowList keys, int from, int to, IntPredicate applied, IntPredicate hadRow);

    /** Ends, and leaves the partition with its last complete rows. */
    void close();

    /** Frees what it holds beside the partition's rows. The caller has the exclusive lock. */
    void detach();

    /** Checks what it holds beside the partition's rows, and returns the number of pages. No writer may be at work. */
    long verify();
}
