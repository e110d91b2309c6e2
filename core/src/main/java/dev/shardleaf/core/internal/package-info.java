/**
 * Raw memory, page ownership, latches and the row encoding. Not an API: nothing here checks its arguments, and a page
 * may be touched only from inside one of its pool's gates.
 *
 * <p>A {@code page} is an address and a {@code pageId} is a number; only numbers are stored in pages. Lock order: page latches, an
 * owner's monitor, that of the pool's {@code FreePages}. The monitor of a {@code DeadlineTree} is the last of all.
 *
 * <p>The classes, from the bottom up. Start each group with its first.
 *
 * <dl>
 *   <dt>Memory
 *   <dd>{@link Memory} has the back ends {@link UnsafeMemory} and {@link SegmentMemory}. {@link Prefetcher} overlaps its cache misses.
 *   <dt>All pages under one cap
 *   <dd>{@link PagePool} gets memory through {@link Chunks} and {@link ChunkAhead}, hands out ids from {@link FreePages}, and knows its
 *       {@link PageCounts} and its {@link DeadlineTree}. Each page starts with a {@link PageHeader}.
 *   <dt>One partition's pages
 *   <dd>{@link PageOwner} has one of the {@link OwnerIds}, and keeps a {@link PageChain} and {@link SparePages}. A writer with many to
 *       fill takes an {@link Extent}.
 *   <dt>Threads
 *   <dd>A page has a {@link Latch} for its bytes and a {@link Reservation} for its writers. A {@link Gate}, with its {@link Headcount},
 *       keeps memory from being freed under a thread. {@link Closures} and {@link OneThread} refuse calls that would hang or race.
 *       {@link Backoff} and {@link Threads} wait, and {@link ScratchPool} lends working memory.
 *   <dt>Rows on the heap
 *   <dd>{@link RowFormat} is their encoding. A {@link RowList} is a {@link RowBuffer}, which owns its bytes, or a {@link RowSelection}
 *       of one. {@link LatestRows} finds them by key. A {@link Link} says where one lies in the pages.
 *   <dt>Order
 *   <dd>{@link KeyOrder} rests on {@link Bytes} and {@link Hashing}. {@link SortedRows} readies a batch for an index, with a {@link
 *       RowSorter} and its {@link WordSorter}.
 *   <dt>What both indexes implement
 *   <dd>{@link Index} is the shared state. A thread works on it through an {@link IndexAccess}, which {@link IndexScratch} keeps, with
 *       {@link IndexProbes}, an {@link IndexCursor} and an {@link EntryUpdater}, or through an {@link IndexCompactor}.
 *   <dt>The public building blocks
 *   <dd>{@link Standalone} gives one its pages and gates. The indexes also share {@link StandaloneIndex}, with {@link IndexCalls},
 *       {@link LinkKeeping} and {@link StandaloneCursor}.
 *   <dt>Trouble
 *   <dd>{@link Damage} reports a broken invariant to the caller, and {@link Alerts} tells the operator what no caller hears of.
 * </dl>
 */
@NullMarked
package dev.shardleaf.core.internal;

import org.jspecify.annotations.NullMarked;
