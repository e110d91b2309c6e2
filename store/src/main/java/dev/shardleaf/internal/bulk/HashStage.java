package dev.shardleaf.internal.bulk;

import dev.shardleaf.core.internal.Index;
import dev.shardleaf.core.internal.KeyOrder;
import dev.shardleaf.core.internal.Link;
import dev.shardleaf.core.internal.PageOwner;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.hashindex.internal.BulkMerge;
import dev.shardleaf.hashindex.internal.HashTable;
import dev.shardleaf.internal.raw.HeldPartition;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Stages hashes and links, while keys stay in their rows. They enter the index in one pass over its pages. */
final class HashStage implements Stage {
    private final PageOwner owner;
    private final RowHeap heap;
    private final EntryQueue unsorted;
    private final EntryQueue added;

    /** Holds the link of the row to replace in place of the head, because there is no room for both. */
    private final EntryQueue replacing;

    private @Nullable BulkMerge prepared;
    private boolean applied;

    HashStage(PageOwner owner, RowHeap heap) {
        this.owner = owner;
        this.heap = heap;
        unsorted = new EntryQueue(owner);
        added = new EntryQueue(owner);
        replacing = new EntryQueue(owner);
    }

    @Override
    public synchronized void add(Arrivals batch, int from, int to) {
        for (int i = from; i < to; i++) {
            long ordinal = batch.ordinal(i);
            unsorted.add(EntryQueue.head(batch.hash(i), ordinal), EntryQueue.tail(batch.links[i], ordinal));
        }
    }

    @Override
    public synchronized long size() {
        return unsorted.size();
    }

    @Override
    public synchronized long pageCount() {
        return unsorted.pages().count();
    }

    @Override
    public void settle(HeldPartition partition, Repeats repeats, Scratch scratch) {
        var settler = new HashSettler(this, heap, partition, repeats);
        scratch.entrySorter.sort(unsorted, owner, settler);
        settler.fileWinners();
    }

    void file(long head, long link, long storedLink) {
        if (storedLink == Link.NONE) {
            added.add(head, link);
        } else {
            replacing.add(storedLink, link);
        }
    }

    @Override
    public long settledRows() {
        return added.size() + replacing.size();
    }

    @Override
    public void forEachAdded(Scratch scratch, RowAction action) {
        added.forEach((head, link) -> action.accept(Link.NONE, link));
    }

    @Override
    public void forEachReplacing(Scratch scratch, RowAction action) {
        replacing.forEach(action::accept);
    }

    @Override
    public void prepare(Index index) {
        prepared = BulkMerge.prepare((HashTable) index, added.view());
    }

    @Override
    public void apply(HeldPartition partition, Scratch scratch) {
        BulkMerge merge = Objects.requireNonNull(prepared);
        prepared = null;
        applied = true;
        merge.commit();
        forEachReplacing(scratch, (previous, link) -> relink(partition, scratch, previous, link));
    }

    @Override
    public void undo(HeldPartition partition, Scratch scratch) {
        if (prepared != null) {
            prepared.cancel();
        } else if (applied) {
            HashTable table = (HashTable) partition.index();
            added.forEach((head, link) -> scratch.entries.replace(table, EntryQueue.hashOf(head), link, Link.NONE));
            forEachReplacing(scratch, (previous, link) -> relink(partition, scratch, link, previous));
        }
    }

    private static void relink(HeldPartition partition, Scratch scratch, long fromLink, long toLink) {
        scratch.row.clear();
        partition.heap().reader().readKey(toLink, scratch.row);
        scratch.entries.replace((HashTable) partition.index(), KeyOrder.hashOf(scratch.row, 0), fromLink, toLink);
    }
}
