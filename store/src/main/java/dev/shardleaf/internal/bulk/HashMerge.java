package dev.shardleaf.internal.bulk;

import dev.shardleaf.core.internal.RowBuffer;
import dev.shardleaf.core.internal.RowList;
import dev.shardleaf.freelist.internal.RowHeap;
import dev.shardleaf.freelist.internal.RowReader;
import dev.shardleaf.hashindex.internal.BulkMerge;
import dev.shardleaf.hashindex.internal.HashEntries;
import dev.shardleaf.hashindex.internal.HashTable;
import dev.shardleaf.hashindex.internal.NewEntries;
import dev.shardleaf.internal.raw.HeldPartition;
import java.util.Objects;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Enters records into a hash index in one pass over its pages. Rows are read only where 40 bits of two hashes agree. */
final class HashMerge implements IndexMerge {
    private final HashTable table;
    private final RowReader stored;
    private final RowReader loaded;
    private final Run added;
    private final Run replacing;
    private final HashEntries entries = new HashEntries();
    private final RowBuffer key = new RowBuffer();
    private final LongPredicate hasSoughtKey = this::hasSoughtKey;
    private long soughtLink;
    private @Nullable BulkMerge prepared;
    private boolean applied;

    HashMerge(HeldPartition partition, RowHeap loaded, Run added, Run replacing) {
        this.table = (HashTable) partition.index();
        this.stored = partition.heap().reader();
        this.loaded = loaded.reader();
        this.added = added;
        this.replacing = replacing;
    }

    @Override
    public boolean isEmpty() {
        return table.size() == 0;
    }

    @Override
    public boolean haveSameKey(long link, long otherLink) {
        return hasKeyOf(link, loaded, otherLink);
    }

    @Override
    public long find(RowList records, int record, Scratch scratch) {
        soughtLink = Records.link(records, record);
        return entries.find(table, Records.hash(records, record), hasSoughtKey);
    }

    @Override
    public void prepare() {
        prepared = BulkMerge.prepare(table, new Added(added));
    }

    @Override
    public void apply(Scratch scratch) {
        BulkMerge merge = Objects.requireNonNull(prepared);
        prepared = null;
        applied = true;
        merge.commit();
        relink(replacing, scratch, true);
    }

    @Override
    public void undo(Scratch scratch) {
        if (prepared != null) {
            prepared.cancel();
        } else if (applied) {
            relink(added, scratch, false);
            relink(replacing, scratch, false);
        }
    }

    private void relink(Run run, Scratch scratch, boolean toLoadedRows) {
        run.forEachSlice(scratch.slice, records -> {
            for (int record = 0; record < records.size(); record++) {
                long link = Records.link(records, record);
                long previous = Records.tag(records, record);
                entries.replace(
                        table,
                        Records.hash(records, record),
                        toLoadedRows ? previous : link,
                        toLoadedRows ? link : previous);
            }
        });
    }

    private boolean hasSoughtKey(long storedLink) {
        return hasKeyOf(soughtLink, stored, storedLink);
    }

    private boolean hasKeyOf(long loadedLink, RowReader reader, long link) {
        key.clear();
        loaded.readKey(loadedLink, key);
        return reader.hasKey(link, key.array(), key.keyOffset(0), key.keyLength(0));
    }

    /** A run's records by position. All have one length, so every page but the last holds as many. */
    private static final class Added implements NewEntries {
        private final long[] pages;
        private final int recordsPerPage;
        private final int size;

        /** The page last read, which spares most reads a division. */
        private long page;

        private int firstOnPage;

        Added(Run run) {
            pages = run.pages();
            recordsPerPage = run.pageCapacity() / Records.HASH_RECORD_BYTES;
            size = Math.toIntExact(run.size());
            firstOnPage = -recordsPerPage;
        }

        @Override
        public int size() {
            return size;
        }

        @Override
        public long hash(int record) {
            return Records.hashIn(word(record, Records.HASH_KEY_OFFSET));
        }

        @Override
        public long link(int record) {
            return Records.linkIn(word(record, Records.HASH_VALUE_OFFSET));
        }

        private long word(int record, int offset) {
            if (record < firstOnPage || record - firstOnPage >= recordsPerPage) {
                page = pages[record / recordsPerPage];
                firstOnPage = record - record % recordsPerPage;
            }
            return Run.wordAt(page, (record - firstOnPage) * Records.HASH_RECORD_BYTES + offset);
        }
    }
}
