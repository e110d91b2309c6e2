/**
 * Times a whole rebalance between two processes, beside Apache Ignite, Valkey and a bare socket copy.
 *
 * <p>One process, the supplier, is loaded. A second, the demander, then takes all its 1,024 partitions over loopback.
 * After each round, every entry of the copy is checked.
 *
 * <h2>The figures</h2>
 *
 * <ul>
 *   <li>A time runs from the first demand to the arrival of the last partition. The second table adds the demander's
 *       start-up, that is, connecting or joining the cluster.
 *   <li>In a first round, neither JVM has transferred anything before. Later rounds use the same two JVMs, with a new,
 *       empty store or node in the demander.
 *   <li>MB/s counts only keys and values. Bytes per entry counts the demander's memory in use, indexes included.
 *   <li>Heap bytes per row counts all that a JVM allocates during a round. Shardleaf allocates nothing for a row, so
 *       its figure shows fixed costs: some objects for each partition, and in a first round the loading of classes.
 * </ul>
 *
 * <h2>The contenders</h2>
 *
 * <ul>
 *   <li><b>Shardleaf</b> has its default settings, in JVMs with no flags. Its supplier is loaded by single puts, so the
 *       rows do not lie in key order. {@code shardleaf-64m} limits both heaps to 64 MiB, and {@code shardleaf-single}
 *       stores the rows one at a time.
 *   <li><b>Ignite</b> has a replicated cache in memory, loaded by its data streamer, and a rebalance thread for each
 *       core. Like Shardleaf, it has pages of 4 KiB and sends up to 10 messages of 512 KiB ahead. It is timed from the
 *       cache's rebalance-started event to its rebalance-stopped event.
 *   <li><b>Valkey</b> does a diskless full sync without compression. It is timed from {@code REPLICAOF} until the
 *       replication link is up.
 *   <li><b>The bare socket copy</b> ({@link SocketNode}) shows the machine's limit. Its ratio is the fraction of that
 *       speed that Shardleaf reaches.
 * </ul>
 *
 * <p>Unlike the socket copy, Shardleaf gathers, checks and indexes each row, and copies it twice on each side of the
 * socket. On a small machine the two nodes also share the cores with their JIT compilers, which take much of a first
 * round and stay busy for several more. Raise {@code --rounds} to see the times settle.
 *
 * <pre>
 * ./shardleaf-bench rebalance --sizes 140-240 --contenders shardleaf,ignite,valkey,socket
 * ./shardleaf-bench rebalance --sizes 100 --contenders shardleaf --rounds 15
 * </pre>
 */
@NullMarked
package dev.shardleaf.bench.rebalance;

import org.jspecify.annotations.NullMarked;
