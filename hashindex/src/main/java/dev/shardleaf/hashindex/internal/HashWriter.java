package dev.shardleaf.hashindex.internal;

import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.internal.index.EntryUpdater;
import dev.shardleaf.core.internal.index.IndexProbes;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowList;
import org.jspecify.annotations.Nullable;

/**
 * Puts and removes keys, under the table's lock. An entry that exists is changed where it is, at once. New keys wait
 * until all are decided, and then go in together by a {@link BulkMerge}.
 */
final class HashWriter {
    /** Fewer keys than this are looked up and inserted one by one. */
    static final int BULK_KEYS = 16;

    private final HashEntries entries = new HashEntries();
    private final Inserts inserts = new Inserts();
    private @Nullable HashProbes probes;
    private @Nullable BulkMerge merge;

    /** Takes the hashes from {@code ahead}, if given, for the keys of this batch that it has looked up. */
    void update(HashTable table, RowList keys, int from, int to, EntryUpdater updater, @Nullable HashProbes ahead) {
        inserts.reset(to - from);
        table.lock.lock();
        try {
            try {
                decideAll(table, keys, from, to, updater, ahead);
            } catch (Throwable e) {
                insertDespite(e, table, updater);
                throw e;
            }
            insertAll(table, updater);
        } catch (OutOfPagesException e) {
            updater.outOfPages();
            throw e;
        } finally {
            table.lock.unlock();
        }
    }

    private void decideAll(
            HashTable table, RowList keys, int from, int to, EntryUpdater updater, @Nullable HashProbes ahead) {
        if (table.size() == 0 && to - from >= BULK_KEYS && inserts.decideAll(table.order, keys, from, to, updater)) {
            return;
        }
        int row = from;
        for (; ahead != null && row < to && ahead.hasFound(row); row++) {
            decide(table, keys, row, hashOf(table, keys, row, ahead), true, updater);
        }
        while (to - row >= BULK_KEYS) {
            row = decideGroup(table, keys, row, Math.min(to, row + IndexProbes.LANES), updater, ahead);
        }
        for (; row < to; row++) {
            decide(table, keys, row, hashOf(table, keys, row, ahead), true, updater);
        }
    }

    private static long hashOf(HashTable table, RowList keys, int row, @Nullable HashProbes ahead) {
        return ahead != null ? ahead.hashOf(table, keys, row) : table.order.hashOf(keys, row);
    }

    private int decideGroup(
            HashTable table, RowList keys, int from, int to, EntryUpdater updater, @Nullable HashProbes ahead) {
        if (probes == null) {
            probes = new HashProbes();
        }
        probes.clear();
        for (int row = from; row < to; row++) {
            probes.add(table, row, hashOf(table, keys, row, ahead));
        }
        probes.run(keys);
        updater.preview(probes.links(), 0, to - from);
        for (int lane = 0; lane < to - from; lane++) {
            decide(table, keys, from + lane, probes.hash(lane), probes.link(lane) != Link.NONE, updater);
        }
        return to;
    }

    private void decide(HashTable table, RowList keys, int row, long hash, boolean mayExist, EntryUpdater updater) {
        long current = Link.NONE;
        if (mayExist) {
            entries.start(table, hash);
            if (keys.size() == 1) {
                updater.previewInsert();
            }
            current = entries.seek(table, keys, row);
        }
        long decided;
        table.linkBeingDecided = current;
        try {
            decided = updater.decide(row, current);
        } finally {
            table.linkBeingDecided = Link.NONE;
        }
        if (current == decided) {
            updater.settle(row, current, decided, true);
        } else if (current == Link.NONE) {
            inserts.add(row, hash, decided);
        } else {
            entries.change(table, decided);
            updater.settle(row, current, decided, true);
            if (decided == Link.NONE) {
                entries.shrink(table);
            }
        }
    }

    /** Inserts the keys that were decided before {@code failure}, which is the one that the caller must see. */
    private void insertDespite(Throwable failure, HashTable table, EntryUpdater updater) {
        try {
            insertAll(table, updater);
        } catch (OutOfPagesException e) {
            updater.outOfPages();
            failure.addSuppressed(e);
        }
    }

    private void insertAll(HashTable table, EntryUpdater updater) {
        int applied = 0;
        try {
            if (inserts.count() >= BULK_KEYS && tryMerge(table, inserts.select(0, inserts.count()))) {
                applied = inserts.count();
            }
            for (; applied < inserts.count(); applied++) {
                insertOne(table, inserts.select(applied, applied + 1));
            }
        } finally {
            inserts.settle(updater, applied);
        }
    }

    /** A table grows when a page is full. If memory is too short for that, one more page in the chain will do. */
    private void insertOne(HashTable table, NewEntries one) {
        long tag = Tag.of(one.hash(0));
        if (HashEntries.tryInsert(table, tag, one.link(0))) {
            return;
        }
        if (table.primaryOf(Tag.rank(tag)) == 0) {
            merge(table, one);
        } else if (!tryMerge(table, one)) {
            HashEntries.insertInNewPage(table, tag, one.link(0));
        }
    }

    private boolean tryMerge(HashTable table, NewEntries added) {
        try {
            merge(table, added);
            return true;
        } catch (OutOfPagesException e) {
            return false;
        }
    }

    private void merge(HashTable table, NewEntries added) {
        if (merge == null) {
            merge = new BulkMerge();
        }
        merge.plan(table, added);
        merge.commit();
    }
}
