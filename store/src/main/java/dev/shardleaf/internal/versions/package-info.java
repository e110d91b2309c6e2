/**
 * Keeps the old versions of rows for as long as a snapshot needs them. Knows nothing of tables' locks, codecs or the log.
 *
 * <p>Indexes and data pages hold only current rows. Snapshots are numbered as they open, and each opens while no write is in
 * progress. Before a writer changes a row, it saves the old version in the {@link History}'s layer for the newest snapshot. A
 * reader takes the current row first and the history second, so whatever change it has seen, it finds the version that undoes it.
 * Eviction from a full store is the exception: see {@link Generation#beforeEviction}.
 *
 * <p>A history's lock comes after every lock of the write path but latches. Its holder runs no user code, makes no room and
 * waits for no writer, so it can be taken from a closure, and from an allocation that evicts.
 */
@NullMarked
package dev.shardleaf.internal.versions;

import org.jspecify.annotations.NullMarked;
