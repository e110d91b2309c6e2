package dev.shardleaf.internal.bulk;

import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.hashindex.internal.EntryQueue;
import dev.shardleaf.hashindex.internal.HashSettler;
import dev.shardleaf.hashindex.internal.HashTable;
import dev.shardleaf.internal.partition.LocalPartition;

/**
 * A load into a hash index. It stages each row's hash and link, while the key stays in the row. The entries go into
 * the index in one pass over its pages.
 */
final class HashLoad extends PartitionLoad implements HashSettler.Judge {
    private final EntryQueue unsorted = new EntryQueue(stagePages);
    private final EntryQueue added = new EntryQueue(stagePages);

    /** The rows that replace stored ones. An entry here is two links: the stored row, and the loaded one. */
    private final EntryQueue replacing = new EntryQueue(stagePages);

    /**
     * Every loaded row, as ranges of consecutive links: the first, and how many. {@link #unindex} needs only these, so
     * {@link #added} is freed as soon as it is merged, and the next partition's index can reuse its pages.
     */
    private final EntryQueue spans = new EntryQueue(stagePages);

    HashLoad(LocalPartition partition, Repeats repeats) {
        super(partition, repeats);
    }

    @Override
    synchronized void stage(InputBatch batch, int from, int to) {
        long[] links = batch.links;
        for (int i = from, spanStart = from; i < to; i++) {
            unsorted.addRow(batch.hash(i), links[i], batch.ordinal(i));
            if (i + 1 == to || links[i + 1] != links[i] + 1) {
                spans.add(links[spanStart], i + 1 - spanStart);
                spanStart = i + 1;
            }
        }
    }

    @Override
    synchronized long stagedRows() {
        return unsorted.size();
    }

    @Override
    synchronized long stagedPages() {
        return unsorted.pages().count() + spans.pages().count();
    }

    @Override
    void settle(CommitScratch scratch) {
        new HashSettler(table(), heap.reader(), this, added, replacing).settle(unsorted, scratch.entrySorter);
        changes = added.size() + replacing.size();
    }

    @Override
    void forEachRow(CommitScratch scratch, RowAction action) {
        added.forEach((head, link) -> action.accept(Link.NONE, link));
        replacing.forEach(action::accept);
    }

    @Override
    void index(CommitScratch scratch) {
        added.mergeInto(table());
        replacing.forEach((previous, link) -> relink(previous, link, scratch));
        if (!isWatched()) {
            added.clear();
        }
    }

    @Override
    void unindex(CommitScratch scratch) {
        replacing.forEach((previous, link) -> relink(link, previous, scratch));
        spans.forEach((firstLink, count) -> {
            for (long link = firstLink; link < firstLink + count; link++) {
                if (relink(link, Link.NONE, scratch)) {
                    data().heap.remove(link);
                }
            }
        });
    }

    /** Points a row's index entry, if it has one, at another link. Returns false if the row was freed as a duplicate. */
    private boolean relink(long link, long newLink, CommitScratch scratch) {
        scratch.row.clear();
        boolean exists = data().reader.readKey(link, scratch.row);
        if (exists) {
            scratch.entries.replace(table(), table().order().hashOf(scratch.row, 0), link, newLink);
        }
        return exists;
    }

    private HashTable table() {
        return (HashTable) data().index;
    }
}
