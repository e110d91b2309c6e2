package dev.shardleaf.hashindex.internal;

import dev.shardleaf.hashindex.internal.BucketBuilder.Content;

/**
 * Gives pages back as a table empties: a sparse bucket is rewritten with fewer, and buckets merge in the reverse order
 * of their splits. It reuses the pages that it empties, and so allocates none. The caller holds the table's lock.
 */
final class Shrinker {
    /** A sparse page has its bucket looked at once in this many removals. */
    private static final int CHECK_INTERVAL = 16;

    private final BucketBuilder builder = new BucketBuilder();
    private final Content content = new Content();
    private int pagesFreed;

    void afterRemoval(HashTable table, long rank, int entriesLeftInPage) {
        if (table.reservedKeys > 0) {
            return;
        }
        if (entriesLeftInPage % CHECK_INTERVAL == 0 && 3 * entriesLeftInPage < table.slots.limit()) {
            shrinkIfSparse(table, LinearHashing.of(rank, table.directory.buckets()));
        }
        mergeBuckets(table);
    }

    /** Shrinks the sparse buckets, which is put off while {@link HashTable#reserve} expects more keys. */
    void shrinkSparse(HashTable table) {
        for (int bucket = 0; bucket < table.directory.buckets(); bucket++) {
            shrinkIfSparse(table, bucket);
        }
        mergeBuckets(table);
    }

    /** Rewrites a bucket if that frees a page, however soon it may have to grow again. */
    void pack(HashTable table, int bucket) {
        int held = table.pagesOf(bucket);
        int pages = table.pagesFor(table.entriesOf(bucket));
        if (pages >= held || table.reservedKeys > 0) {
            return;
        }
        int depth = table.directory.depth(bucket);
        builder.gathered().clear();
        builder.gather(table, bucket);
        if (builder.pagesNeeded(table, depth, pages, gathered()) < held) {
            builder.retire(table, bucket);
            builder.build(table, bucket, depth, pages, gathered());
            pagesFreed += builder.freeSpares(table);
        }
    }

    /** Returns how many pages {@link #pack} has freed. */
    int pagesFreed() {
        return pagesFreed;
    }

    private void shrinkIfSparse(HashTable table, int bucket) {
        if (2L * table.entriesOf(bucket) <= (long) table.pagesOf(bucket) * table.slots.limit()) {
            pack(table, bucket);
        }
    }

    private void mergeBuckets(HashTable table) {
        BucketDirectory directory = table.directory;
        while (directory.buckets() > table.bucketsFor(2 * table.size()) && mergeLastBucket(table)) {
            directory.trim();
        }
        if (table.size() == 0 && directory.pages(0) > 0) {
            builder.retire(table, 0);
            directory.setShape(0, 0, 0);
            builder.freeSpares(table);
        }
    }

    /** Returns false if one of the two is still too full, as when keys are removed in the order of a scan. */
    private boolean mergeLastBucket(HashTable table) {
        BucketDirectory directory = table.directory;
        int last = directory.buckets() - 1;
        int parent = LinearHashing.parent(last);
        int held = table.pagesOf(parent) + table.pagesOf(last);
        int wanted = table.pagesFor(2L * Math.max(table.entriesOf(parent), table.entriesOf(last)));
        if (wanted > held || wanted == BucketDirectory.MAX_PAGES_PER_BUCKET) {
            return false;
        }
        int depth = directory.depth(last) - 1;
        builder.gathered().clear();
        builder.gather(table, parent);
        builder.gather(table, last);
        int pages = pagesWithin(table, depth, held);
        builder.retire(table, parent);
        builder.retire(table, last);
        directory.setShape(last, 0, 0);
        directory.setBuckets(last);
        builder.build(table, parent, depth, pages, gathered());
        builder.freeSpares(table);
        return true;
    }

    /** Returns how many primary pages the gathered entries are to have. One always does, since its chain is packed. */
    private int pagesWithin(HashTable table, int depth, int availablePages) {
        int pages = table.pagesFor(builder.gathered().size());
        while (pages > 1 && builder.pagesNeeded(table, depth, pages, gathered()) > availablePages) {
            pages--;
        }
        return pages;
    }

    private Content gathered() {
        return content.set(0, builder.gathered().size(), Inserts.NONE, 0, 0);
    }
}
