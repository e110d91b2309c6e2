package dev.shardleaf.internal.bulk;

import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.hashindex.internal.BulkMerge;
import dev.shardleaf.hashindex.internal.HashTable;

/**
 * The stage of a hash index. It keeps each row's hash and link, while the key stays in the row. The entries go into the
 * index in one pass over its pages.
 */
final class HashStage implements IndexStage {
    private final PageOwner owner;
    private final RowHeap heap;
    private final EntryQueue unsorted;
    private final EntryQueue added;

    /** The rows that replace stored ones. An entry here is two links: the stored row, and the loaded one. */
    private final EntryQueue replacing;

    /**
     * Every loaded row, as ranges of consecutive links: the first, and how many. {@link #undo} needs only these, so
     * {@link #added} is freed as soon as it is merged, and the next partition's index can reuse its pages.
     */
    private final EntryQueue spans;

    private long settledRows;

    HashStage(PageOwner owner, RowHeap heap) {
        this.owner = owner;
        this.heap = heap;
        unsorted = new EntryQueue(owner);
        added = new EntryQueue(owner);
        replacing = new EntryQueue(owner);
        spans = new EntryQueue(owner);
    }

    @Override
    public synchronized void add(InputBatch batch, int from, int to) {
        long[] links = batch.links;
        for (int i = from, spanStart = from; i < to; i++) {
            long ordinal = batch.ordinal(i);
            unsorted.add(EntryQueue.head(batch.hash(i), ordinal), EntryQueue.tail(links[i], ordinal));
            if (i + 1 == to || links[i + 1] != links[i] + 1) {
                spans.add(links[spanStart], i + 1 - spanStart);
                spanStart = i + 1;
            }
        }
    }

    @Override
    public synchronized long size() {
        return unsorted.size();
    }

    @Override
    public synchronized long pageCount() {
        return unsorted.pages().count() + spans.pages().count();
    }

    @Override
    public void settle(HeldPartition partition, Repeats repeats, CommitScratch scratch) {
        var settler = new HashSettler(this, heap, partition, repeats);
        scratch.entrySorter.sort(unsorted, owner, settler);
        settler.fileWinners();
        settledRows = added.size() + replacing.size();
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
        return settledRows;
    }

    @Override
    public void forEachAdded(CommitScratch scratch, RowAction action) {
        added.forEach((head, link) -> action.accept(Link.NONE, link));
    }

    @Override
    public void forEachReplacing(CommitScratch scratch, RowAction action) {
        replacing.forEach(action::accept);
    }

    @Override
    public void apply(HeldPartition partition, CommitScratch scratch) {
        BulkMerge.prepare((HashTable) partition.index(), added.view()).commit();
        forEachReplacing(scratch, (previous, link) -> relink(partition, scratch, previous, link));
        if (!partition.isWatched()) {
            added.clear();
        }
    }

    @Override
    public void undo(HeldPartition partition, CommitScratch scratch) {
        forEachReplacing(scratch, (previous, link) -> relink(partition, scratch, link, previous));
        spans.forEach((firstLink, count) -> {
            for (long link = firstLink; link < firstLink + count; link++) {
                if (relink(partition, scratch, link, Link.NONE)) {
                    partition.heap().remove(link);
                }
            }
        });
    }

    /**
     * Points a row's index entry, if it has one, at another link. Returns false if the row was freed as a duplicate.
     */
    private static boolean relink(HeldPartition partition, CommitScratch scratch, long link, long newLink) {
        scratch.row.clear();
        boolean exists = partition.heap().reader().readKey(link, scratch.row);
        if (exists) {
            scratch.entries.replace((HashTable) partition.index(), KeyOrder.hashOf(scratch.row, 0), link, newLink);
        }
        return exists;
    }
}
