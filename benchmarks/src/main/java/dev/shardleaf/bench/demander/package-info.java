/**
 * Times how a demander, the node that receives a partition, stores one supply message of 100 sorted entries. JMH
 * compares two ways. As a batch, all rows are written first and then all their index entries. Row by row, each row goes
 * through the same code as a batch of one.
 *
 * <p>Both ways are timed while they verify the checksum, validate the rows, take pages, write the rows and index them.
 * Not timed are encoding the message, copying it into the receive buffer, and dropping the partition after every 100
 * messages. Pages are therefore reused, and the first touch of fresh memory is left out; the {@code rebalance} suite
 * includes it. The last copy of the partition is read back and verified.
 *
 * <p>The saving is {@code 1 - batch / row by row}. It falls as rows grow, because both ways check and copy the same
 * bytes. The savings of Ignite's prototype are not measured here: they are those that Apache Ignite's proposal IEP-32
 * published, for Ignite's own structures on other hardware.
 */
@NullMarked
package dev.shardleaf.bench.demander;

import org.jspecify.annotations.NullMarked;
