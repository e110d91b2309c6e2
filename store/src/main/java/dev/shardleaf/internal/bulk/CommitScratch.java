package dev.shardleaf.internal.bulk;

import dev.shardleaf.core.internal.index.IndexScratch;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowSelection;
import dev.shardleaf.core.internal.row.RowSorter;
import dev.shardleaf.freelist.internal.RowGatherer;
import dev.shardleaf.hashindex.internal.EntrySorter;
import dev.shardleaf.hashindex.internal.HashEntries;

/** The working memory of one thread of a commit. */
final class CommitScratch {
    /** How many bytes of records pass through the heap at a time, when they are not being sorted. */
    static final int SLICE_BYTES = 64 << 10;

    final RowBuffer chunk = new RowBuffer();
    final RowSorter rowSorter = new RowSorter();
    final RowSelection sorted = new RowSelection();
    final RowBuffer slice = new RowBuffer();

    final RowBuffer row = new RowBuffer();
    final RowGatherer gatherer = new RowGatherer();

    final EntrySorter entrySorter = new EntrySorter();
    final HashEntries entries = new HashEntries();
    final IndexScratch indexes = new IndexScratch();

    private long[] links = {};

    /** Returns an array for at least so many links. It is made when it is needed, since a commit has many steps and may have few rows. */
    long[] links(int count) {
        if (links.length < count) {
            links = new long[2 * count];
        }
        return links;
    }
}
