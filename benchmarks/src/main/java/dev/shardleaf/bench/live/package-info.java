/**
 * Measures what a transfer and the supplier's own readers and writers cost each other.
 *
 * <p>The supplier, which holds the data, and the demander, which copies it, are two JVMs on loopback with heaps of at
 * most 256 MiB. Values have 140 to 240 bytes. Each round takes these measurements in turn:
 *
 * <ul>
 *   <li><b>Speed.</b> A transfer that also forwards new writes is timed from its first demand until its last partition
 *       is complete. It runs once with an idle supplier, and once while a thread overwrites random keys at a fixed
 *       rate. Each copy goes into a fresh store, and its digest is then compared with the source's. Rounds can differ
 *       by more than the writes cost, so the ratio is rough.
 *   <li><b>Reads.</b> One thread gets random keys on the supplier, in bursts a millisecond apart, with and without a
 *       transfer. Only the time inside each call counts, and not the time for which the thread waits for a core between
 *       calls. Only the length of each value is checked.
 *   <li><b>Handoff.</b> While the writer runs, ownership of all partitions passes to a second store, still over
 *       loopback. That store is in the supplier's JVM, so that one clock sees both ends. A thread polls the partitions'
 *       states about every 0.1 ms. A write pause runs from the last poll that found the source {@code OWNING} to the
 *       first that found the copy {@code OWNING}, so it can only be overstated.
 * </ul>
 */
@NullMarked
package dev.shardleaf.bench.live;

import org.jspecify.annotations.NullMarked;
