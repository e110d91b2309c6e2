/**
 * Times loading files of keys into a hash table, beside Kuzu's {@code COPY}. Kuzu must be installed first, with
 * {@code pip install kuzu==0.11.3}.
 *
 * <p>Each contender loads one {@linkplain KeyFile file of keys} into an empty table, and then a second file with as
 * many new keys into the same table.
 *
 * <ul>
 *   <li><b>Shardleaf</b> runs the code of {@code shardleaf load --index hash --no-header --key 1} on all cores, with no
 *       warm-up. It keeps the keys as text, and checks for duplicates. A load is timed from opening its file until it
 *       is committed, so starting the JVM and opening the store are left out. Afterwards the row count and 100,000 of
 *       the keys are checked. Bytes per key and bytes written are those of the first load.
 *   <li><b>Kuzu</b> runs {@code COPY t FROM 'file' (header=false)} on a node table whose primary key is an
 *       {@code INT64} or a {@code STRING}. Only that statement is timed. Afterwards its row count is checked.
 * </ul>
 *
 * <p>No single step dominates Shardleaf's time: it parses, hashes and creates the rows, and at the commit it sorts them
 * and writes the index. The second load costs more, because it also looks up each key to find duplicates before
 * anything changes, and rewrites every bucket as the index doubles. With small files, the JVM's warm-up is a large part
 * of the first load.
 *
 * <pre>
 * ./shardleaf-bench fileload --files integers --rounds 3
 * ./shardleaf-bench fileload --files strings --keys 5000000 --contenders memory,directory
 * </pre>
 */
@NullMarked
package dev.shardleaf.bench.fileload;

import org.jspecify.annotations.NullMarked;
