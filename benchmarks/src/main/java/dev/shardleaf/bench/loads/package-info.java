/**
 * Measures how much space a tree takes when many writers load ascending keys at once.
 *
 * <p>In Zedstore, a column store for PostgreSQL, parallel loads took far more space than a single load: their
 * interleaved blocks of ids split full leaves into halves that never filled again. Shardleaf prevents that in three
 * ways. A leaf splits beside a run of inserts, the part-empty leaves that runs leave behind are packed together, and an
 * appender reserves N times the ids that it needs.
 *
 * <p>Every load writes 8-byte keys with 100-byte values into an empty table, which has one partition unless the load's
 * name says otherwise. The rows are then read back and counted. Nothing is timed; for times, run
 * {@code ./shardleaf-bench features --cases load.appenders-16,threads.append}.
 *
 * <h2>The part {@code space}</h2>
 *
 * <p>Each cell is the space that 16 writers take, divided by the space that one writer takes. It is given for the whole
 * store and for the tree alone, because the rows take most of the store and would hide growth in the tree. In the mixed
 * load, nine calls in ten write a single row, and the sizes of the others are spread evenly over the powers of two.
 *
 * <p>A machine with few cores interleaves 16 threads far less than 16 cores would. So each load also runs with one
 * thread that calls the writers in a seeded random order. With N = 1 the ids then arrive in order, so only the run on
 * real threads is informative.
 *
 * <p>Batches of 1,000 keys need little packing, because they happen to fill four leaves almost exactly. The load into
 * 1,024 partitions gets no packing at all, because no partition gains enough new leaves to start it.
 *
 * <h2>The part {@code fill}</h2>
 *
 * <p>One writer puts the keys. The figure is the number of pages that full leaves would need, divided by the number
 * that the tree has. Random keys split leaves evenly and start no packing, so they leave a B-tree's usual fill of ln 2.
 */
@NullMarked
package dev.shardleaf.bench.loads;

import org.jspecify.annotations.NullMarked;
