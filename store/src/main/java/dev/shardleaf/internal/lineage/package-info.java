/**
 * Tells which of two copies of a partition has the newer history, and which writes were rolled back when a copy took on
 * another history.
 *
 * <p>A copy's history is a {@link Stand}, which is a position and a {@link Lineage}. A partition gets its lineage when
 * it is first supplied to another node, so a store that never replicates pays nothing, and directories of format 1 need
 * no rewriting. The supplier decides whether a copy may be replaced, under the same lock in which it begins to send.
 *
 * <p>A replicator changes owners in the manner of Paxos, with the assignment's number as the ballot. The new owner
 * promotes its copy in a term that follows from that number. It does so even if it was the owner before, so as to
 * outrank a rival that it has not heard of. {@code Replicator.replicated} waits for the positions that all the tables
 * had at one moment, so of any two backups, one has everything that the other has confirmed.
 *
 * <p>A write can be rolled back before its thread asks whether it was replicated. So each thread notes its last
 * position in {@link WriteMarks}, and a partition that is owned again notes where its new history left the old one.
 * These marks are the only state that a store keeps for each thread.
 */
@NullMarked
package dev.shardleaf.internal.lineage;

import org.jspecify.annotations.NullMarked;
