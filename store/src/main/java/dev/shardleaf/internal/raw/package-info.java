/**
 * Tables and partitions as bytes, and the read and write paths through them. Knows no codec and no file.
 *
 * <p>It is one package because it is one knot: a write needs pages, and room is made by writing. Read {@code LocalPartition},
 * {@code PartitionLocks}, {@code WriteScope} and {@code EntryWrite} first. The rest falls into these groups:
 *
 * <dl>
 *   <dt>What there is
 *   <dd>A {@code Catalog} has {@code RawTable}s, whose {@code KeyPlacer} maps keys to {@code LocalPartition}s. Each of those has a
 *       state and a {@code PartitionData}, which is its rows and their index. {@code PagePartitions} leads from a page back to its
 *       partition. A {@code TableCensus} counts, and a {@code Monitor} shows the counts.
 *   <dt>A read
 *   <dd>{@code ReadScope} looks keys up. {@code RowScan} merges {@code PartitionScan}s, which a {@code RowFetcher} fills.
 *   <dt>A write
 *   <dd>{@code WriteScope} sorts a batch, {@code Shares} pins its partitions, and {@code ShareWriter} takes each share, behind a
 *       {@code Lookahead}, to an {@code EntryWrite}. That creates rows with a {@code RowCreator}, and tells of them through {@code
 *       ChangeReporter} and {@code ChangedRows}. Its kinds are {@code Overwrite}, {@code Preload}, {@code Compute} with a {@code
 *       RowRule}, {@code Append}, {@code TableCommit}, {@code RowRemover} and that of a recovery, in {@code Restore}.
 *   <dt>A commit
 *   <dd>{@code AtomicWrite} runs a {@code TableCommit} for each table, with new keys on {@code Probation}.
 *   <dt>Writes past that path
 *   <dd>{@code RangeRemoval} takes whole leaves. A bulk load has {@code PendingRows}, and enters them in a {@code HeldPartition}.
 *   <dt>Generated keys
 *   <dd>An {@code IdWriter} takes {@code IdBlock}s from its table's {@code IdCounter}. {@code UsedIds} travel with a partition.
 *   <dt>Room
 *   <dd>{@code RoomMaker} tries three ways. By {@code Expiry}'s clock, the {@code Reclaimer} has the {@code Sweeper} remove rows.
 *       The {@code Scavenger} closes holes, as the {@code Compactor} does on request. By what {@code Eviction} has noted, the
 *       {@code Harvester} sends an {@code Evictor} to a partition.
 *   <dt>Transfers
 *   <dd>A supplier holds a {@code PartitionGroup}, copies with a {@code CopyCursor}, and keeps a {@code RunningDigest}. A receiver
 *       has an {@code Intake}, and applies a {@code SuppliedCommit} whole. {@code KeptRows} reads for a checkpoint meanwhile.
 *   <dt>Listeners
 *   <dd>A table's {@code Listeners} each have a {@code ChangeFeed}.
 * </dl>
 *
 * <p>Lock order: the store's write gate, partitions' pins by table name and number, their turns by number, the index, data pages.
 * Whoever makes room amid a write is out of that order, and so only tries locks or waits for a bounded time. Readers pass the read
 * gate and take nothing else.
 */
@NullMarked
package dev.shardleaf.internal.raw;

import org.jspecify.annotations.NullMarked;
