package dev.shardleaf.hashindex.internal;

import dev.shardleaf.core.internal.index.EntryUpdater;
import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.row.KeyOrder;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Has another updater decide on the user's links of a {@link KeyRowIndex}, and creates, changes and frees key rows to match. It runs under
 * the table's lock. Reusable, for one thread at a time.
 */
final class KeyRowUpdater implements EntryUpdater {
    private final RowBuffer keyRow = new RowBuffer();
    private @Nullable KeyRowIndex keyed;
    private @Nullable RowList keys;
    private @Nullable EntryUpdater updater;
    private long[] decidedLinks = {};

    /** The link that the latest key had. One is enough, because a table settles an entry that exists before it decides the next. */
    private long currentLink;

    void start(KeyRowIndex index, RowList sortedKeys, int to, EntryUpdater linkUpdater) {
        if (decidedLinks.length < to) {
            decidedLinks = new long[Math.max(to, 2 * decidedLinks.length)];
        }
        keyed = index;
        keys = sortedKeys;
        updater = linkUpdater;
    }

    void end() {
        keyed = null;
        keys = null;
        updater = null;
    }

    @Override
    public long decide(int row, long entry) {
        KeyRowIndex index = Objects.requireNonNull(keyed);
        RowList rows = Objects.requireNonNull(keys);
        currentLink = index.read(entry, keyRow);
        long link = Objects.requireNonNull(updater).decide(row, currentLink);
        decidedLinks[row] = link;
        if (link == Link.NONE) {
            return Link.NONE;
        }
        if (entry == Link.NONE) {
            return index.insert(rows.array(), rows.keyOffset(row), rows.keyLength(row), link, keyRow);
        }
        if (link != currentLink) {
            long page = index.table.primaryOf(KeyOrder.rankOf(index.order().hashOf(rows, row)));
            index.relink(entry, keyRow, link);
            Latch.lock(page); // Readers who have the old link must retry, since its row may be freed next.
            Latch.unlock(page);
        }
        return entry;
    }

    @Override
    public void settle(int row, long previous, long decided, boolean applied) {
        long unreachable = applied ? previous : decided;
        if (previous != decided && unreachable != Link.NONE) {
            Objects.requireNonNull(keyed).keyRows.remove(unreachable);
        }
        long previousLink = previous == Link.NONE ? Link.NONE : currentLink;
        Objects.requireNonNull(updater).settle(row, previousLink, decidedLinks[row], applied);
    }
}
