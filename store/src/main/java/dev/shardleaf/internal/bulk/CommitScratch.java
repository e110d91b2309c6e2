package dev.shardleaf.internal.bulk;

import dev.shardleaf.core.internal.index.IndexScratch;
import dev.shardleaf.core.internal.page.PagePool;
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

    /** A link for each record of a slice. A slice ends within a page of its limit, and a record takes two words or more. */
    final long[] sliceLinks = new long[(SLICE_BYTES + PagePool.MAX_PAGE_BYTES) / (2 * Long.BYTES)];

    final RowBuffer row = new RowBuffer();
    final RowGatherer gatherer = new RowGatherer();
    final long[] links = new long[SLICE_BYTES / 32];
    final EntrySorter entrySorter = new EntrySorter();
    final HashEntries entries = new HashEntries();
    final IndexScratch indexes = new IndexScratch();
}
