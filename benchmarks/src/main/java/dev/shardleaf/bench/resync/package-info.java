/**
 * Measures the time and the bytes that a backup needs to catch up on missed writes, beside a full copy.
 *
 * <p>An owner and its backup are two stores in the suite's own JVM, connected over loopback. Values have 100 bytes. A
 * round copies the table into an empty store, and then has that store catch up twice: after 750 puts and 250 removals
 * of random keys, and after every row was overwritten. A time runs from {@code start()} until {@code await} returns.
 * Small tables first go through untimed rounds of 2 million rows in all.
 *
 * <p>Bytes are counted, in both directions, in a separate catch-up after 1,000 missed writes. They are divided by the
 * size of the keys and values of 1,000 rows. The digest of every partition is then compared with the owner's.
 *
 * <p>In a catch-up both sides read and hash every row once. So the time depends on the size of the table, while the
 * bytes depend on the size of the difference. The full copy goes into pages that have been used before, which is its
 * best case. With a small table the JIT compiler is still at work, so the ratios vary from run to run.
 */
@NullMarked
package dev.shardleaf.bench.resync;

import org.jspecify.annotations.NullMarked;
