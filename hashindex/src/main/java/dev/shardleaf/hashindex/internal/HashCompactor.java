package dev.shardleaf.hashindex.internal;

import static dev.shardleaf.core.internal.page.PageHeader.NO_PAGE;

import dev.shardleaf.core.internal.index.IndexCompactor;
import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.page.PageHeader;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntConsumer;
import java.util.function.LongUnaryOperator;

/** Compaction's work in a hash table. It takes the table's lock for a bucket at a time, and only if that is free. */
final class HashCompactor implements IndexCompactor {
    private final HashTable table;
    private final HashEntries entries = new HashEntries();

    HashCompactor(HashTable table) {
        this.table = table;
    }

    @Override
    public boolean tryRelink(byte[] key, int offset, int length, long link, LongUnaryOperator move) {
        return entries.tryRelink(table, table.order.hashOf(key, offset, length), link, move);
    }

    @Override
    public ReentrantLock shapeLock() {
        return table.lock;
    }

    @Override
    public int pack() {
        Shrinker shrinker = new Shrinker();
        forEachBucket(bucket -> shrinker.pack(table, bucket));
        return shrinker.pagesFreed();
    }

    @Override
    public void drain() {
        byte[] scratch = new byte[table.pool.pageSize()];
        forEachBucket(bucket -> {
            for (int page = 0; page < table.directory.pages(bucket); page++) {
                drainChain(bucket, page, scratch);
            }
        });
    }

    private void forEachBucket(IntConsumer change) {
        for (int bucket = 0; bucket < table.directory.buckets() && !table.lock.isHeldByCurrentThread(); bucket++) {
            if (table.lock.tryLock()) {
                try {
                    if (bucket < table.directory.buckets()) {
                        change.accept(bucket);
                    }
                } finally {
                    table.lock.unlock();
                }
            }
        }
    }

    private void drainChain(int bucket, int position, byte[] scratch) {
        IntConsumer enter = lowId -> table.directory.setPageId(bucket, position, lowId);
        long primary = table.pool.address(move(table.directory.pageId(bucket, position), scratch, enter));
        for (long page = primary; BucketPage.next(page) != NO_PAGE; page = table.next(page)) {
            long previous = page;
            move(BucketPage.next(page), scratch, lowId -> {
                Latch.lock(primary);
                BucketPage.setNext(previous, lowId);
                Latch.unlock(primary);
            });
        }
    }

    /** Returns the id that the page has now. If it moves, {@code enter} gets that before the old page is freed. */
    private int move(int pageId, byte[] scratch, IntConsumer enter) {
        int lowId = table.pool.isDraining(pageId) ? table.owner.allocateLowLocked(PageHeader.BUCKET) : NO_PAGE;
        if (lowId == NO_PAGE) {
            return pageId;
        }
        PageHeader.copyBody(table.pool.address(pageId), table.pool.address(lowId), table.pool.pageSize(), scratch);
        Latch.unlock(table.pool.address(lowId));
        enter.accept(lowId);
        table.owner.free(pageId);
        return lowId;
    }
}
