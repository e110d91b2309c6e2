package dev.shardleaf.hashindex.internal;

import dev.shardleaf.core.internal.alert.Damage;
import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.index.IndexAccess;
import dev.shardleaf.core.internal.index.IndexCompactor;
import dev.shardleaf.core.internal.index.IndexCursor;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.row.Bytes;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.freelist.internal.RowHeap;
import java.util.function.ObjLongConsumer;

/**
 * A hash index whose links may be any numbers, for the public {@code HashIndex}. A {@link HashTable} reads its keys from the rows that
 * its entries point to. So each entry here points to a <i>key row</i> in a private heap, which holds the key, and the user's link as its
 * value. Callers see only the user's links.
 *
 * <p>As in any index, an unchanged page vouches for a link: when a key row gets a new link, its entry's page gets a new version.
 */
public final class KeyRowIndex implements Index {
    final RowHeap keyRows;
    final HashTable table;

    public KeyRowIndex(PageOwner owner, KeyOrder order, Slots slots) {
        this.keyRows = new RowHeap(owner, 1);
        this.table = new HashTable(owner, keyRows.reader(), order, slots);
    }

    @Override
    public KeyOrder order() {
        return table.order();
    }

    @Override
    public long size() {
        return table.size();
    }

    @Override
    public IndexCursor cursor() {
        return table.cursor();
    }

    /** The access does not work on a plain {@link HashTable}, so the two kinds must not share an {@code IndexScratch}. */
    @Override
    public IndexAccess newAccess() {
        return new KeyRowAccess();
    }

    @Override
    public IndexCompactor newCompactor() {
        return new KeyRowCompactor(this);
    }

    @Override
    public void abandon() {
        table.abandon();
    }

    @Override
    public long verify(ObjLongConsumer<byte[]> verifyEntry) {
        RowHeap.Census census = keyRows.verify();
        RowBuffer keyRow = new RowBuffer();
        long tablePages = table.verify((key, entry) -> verifyEntry.accept(key, read(entry, keyRow)));
        Damage.check(census.rows() == size(), "keys that have no entry", census.rows() - size());
        return census.pages() + tablePages;
    }

    /** Makes {@code keyRow} hold only an entry's key row, and returns the user's link, or {@link Link#NONE} if there is no such row. */
    long read(long entry, RowBuffer keyRow) {
        keyRow.clear();
        return append(entry, keyRow);
    }

    /** Like {@link #read}, and keeps the rows that {@code out} has. */
    long append(long entry, RowBuffer out) {
        return keyRows.reader().read(entry, out)
                ? Bytes.getLongBigEndian(out.array(), out.valueOffset(out.size() - 1))
                : Link.NONE;
    }

    /** Gives an entry's key row another link. {@code keyRow} holds a copy of it. The length stays, so it always fits. */
    void relink(long entry, RowBuffer keyRow, long link) {
        Bytes.putLongBigEndian(keyRow.array(), keyRow.valueOffset(0), link);
        keyRows.update(entry, keyRow, 0);
    }

    /** Stores a key row, by way of {@code keyRow}, and returns what its entry is to hold. */
    long insert(byte[] key, int offset, int length, long link, RowBuffer keyRow) {
        keyRow.clear();
        int at = keyRow.reserveContent(length + Long.BYTES);
        System.arraycopy(key, offset, keyRow.array(), at, length);
        Bytes.putLongBigEndian(keyRow.array(), at + length, link);
        keyRow.commitContent(length, Long.BYTES, false);
        return keyRows.insertDataRow(keyRow, 0);
    }
}
