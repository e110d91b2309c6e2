/**
 * Shows what the store gains by managing where rows lie, what writers hold and how free space is reclaimed. Each
 * problem runs with its remedy turned off, and then on. Everything runs in the suite's own JVM with the default heap.
 * Nothing is timed, and each store is verified when it closes. Values have 100 bytes unless a part says otherwise.
 *
 * <ul>
 *   <li>{@code orders}: 16 threads write orders of 5 to 15 lines, and the suite counts the pages that each order lies
 *       on. It then removes 5% of the lines at random and adds 5% more orders, and counts the pages of the new orders
 *       only. Bytes for a line include the index. Keeping an order on one page costs some space, because holes that are
 *       too small for an order stay empty. Reading an order gains little from it, because a range scan fetches its rows
 *       together and their cache misses overlap wherever the rows lie.
 *   <li>{@code growth}: every line grows by a tenth, in random order, at fill factors of 1.0 and 0.8. Even full pages
 *       keep most of their rows, because each row that leaves makes room for several others to grow. But the few that
 *       leave scatter the orders.
 *   <li>{@code write-state}: some databases, such as Greenplum, keep a large buffer for each partition that a command
 *       touches. Here one small row is written to each of 10,000 partitions, and the live heap is measured after a
 *       collection. Then 16 writers load ascending keys, by single puts and by loaders. A loader's peak memory is its
 *       own report, with the default buffer. The memory that is reserved but unused includes the end of the last chunk
 *       that the store took from the system.
 *   <li>{@code garbage}: a store is filled with small values, 90% of them are removed at random, and 68 KB values are
 *       put until it is full again. The large values are removed for the next cycle, and the small survivors stay. A
 *       second table shows how far the process's resident memory falls when partitions are dropped, and then after
 *       {@code compact()}; that figure also moves with the heap. A third shows that a sliding window of ascending keys,
 *       with values of 50 to 150 bytes, stays in a steady number of pages.
 * </ul>
 */
@NullMarked
package dev.shardleaf.bench.placement;

import org.jspecify.annotations.NullMarked;
