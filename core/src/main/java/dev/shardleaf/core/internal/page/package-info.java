/**
 * Off-heap pages under one memory cap. A {@link PagePool} has all the pages of a store, and a {@link PageOwner} has
 * those of one partition. In this code a {@code page} is an address and a {@code pageId} is a number. Only the numbers
 * are stored in pages. Each page layout is private to the one class that draws it, such as {@link PageHeader}.
 *
 * <h2>Reading and locking</h2>
 *
 * <p>A page has two locks in its header. The {@link Latch} is a sequence lock, held only while bytes move, so its
 * waiters spin, yield and park briefly. The {@link Reservation} keeps writers from each other and is ignored by
 * readers. It may be held while a user's closure runs, so its waiters queue and park.
 *
 * <p>Readers write nothing. They take a page's version, read, and check that the version is unchanged. Until that
 * check, every count and offset may be garbage, so each is clamped to the page, and nothing is allocated, followed or
 * decoded. After four failed tries a reader takes the latch, so that a busy writer cannot starve it.
 *
 * <p>A thread may touch a page only from inside one of the pool's two gates. Memory is released only while both are
 * shut, and a page's version never repeats, so even a page that has been freed is safe to read.
 *
 * <h2>Allocation</h2>
 *
 * <p>Memory comes from the system in chunks of up to 32 MiB. While a store takes more than a chunk a second, a
 * background thread touches the next chunk ahead of the writers (see {@link ChunkAhead}). Writers that outrun it get
 * more such threads, up to one for every two cores. These chunks count against the cap, and go back after a second
 * unused.
 *
 * <p>An owner's empty pages serve its rows and its index alike, and do not count as {@code usedBytes}. A batch takes an
 * {@link Extent} of its own, and gives the rest back as it leaves each partition, so it holds at most 64 unused pages.
 *
 * <p>After an {@code Error} in a write, {@code PagePool.stop} fails both gates before the writer releases its locks, so
 * that nobody sees the half-made change. It needs no heap, because the error may be that the heap is full.
 */
@NullMarked
package dev.shardleaf.core.internal.page;

import org.jspecify.annotations.NullMarked;
