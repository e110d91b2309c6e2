package dev.shardleaf.internal.partition;

import dev.shardleaf.StoreFullException;
import dev.shardleaf.core.internal.page.PageOwner;
import java.util.List;

/**
 * Where writers get pages in a full store. Making room is itself writing, so the implementation lies above the write path, in
 * {@code Room}. Callers are inside the write gate and hold no index lock, unless a method says otherwise.
 */
public interface RoomSource {
    /**
     * Is asked before a batch takes its locks. It removes expired rows whose room the batch may need, and returns whether to evict for
     * it, which is no use if it cannot fit even then. If it can, and a snapshot is open, this evicts for the old versions that it will leave.
     *
     * @param onlyKeys whether a closure will give the rows, so that their size is not known
     */
    boolean prepare(SortedBatch batch, boolean onlyKeys);

    /** Returns what to ask for a commit, all of whose rows must fit beside those that they replace. It too may be one not to evict for. */
    RoomRequest requestFor(List<SortedBatch> commit, PageOwner receiver);

    /** Is asked before a commit takes its locks. It evicts for the old versions that the commit will leave, unless that cannot fit. */
    void prepareForVersions(List<SortedBatch> commit);

    /** Throws {@link StoreFullException} if a commit's rows are more than the bound of their table. */
    void checkCanFitBound(SortedBatch commit);

    /** Makes room after an allocation has failed, and returns whether the write is worth another try. */
    boolean makeRoom(RoomRequest request);

    /**
     * Tries to free pages of a table until its bound leaves so many. It evicts only if the table does, and the pages
     * could fit. Other writers may take them. The caller holds no partition.
     */
    void fitBound(RawTable table, long pages);

    /** Returns how many rows of these readable partitions have not expired. The caller may be anywhere. */
    long countLive(List<LocalPartition> partitions);

    /** Removes the rows that have expired, if there are any. The caller is outside the gates. */
    void removeExpired();
}
