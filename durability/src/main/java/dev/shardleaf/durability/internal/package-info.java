/**
 * Keeps batches of rows in a directory. It knows nothing of pages, indexes or codecs, and owns the stored format, which
 * {@code docs/disk-format.md} specifies. A directory holds a log of changes, <em>runs</em> of rows that checkpoints,
 * bulk loads and transfers have written, and a manifest that lists the runs. Pages are never written, so none can be
 * torn by a crash.
 *
 * <ul>
 *   <li><b>Opening.</b> {@link Directory} holds the lock. A {@link Survey} reads the {@link Manifest} and, through a
 *       {@link LogScan}, the log into {@link Contents}. The rows then come from a {@link RunReader} and a
 *       {@link LogReplay}.
 *   <li><b>Writing.</b> {@link Admission} gives a write its room, within what {@link DiskSpace} allows. The {@link Log}
 *       takes the entries, and {@link RunFiles} take the rows that bypass the log. {@link Upkeep} runs each
 *       {@link Checkpoint} and the {@link FileSweeper}.
 *   <li><b>Copying.</b> A {@link Backup} or a {@link Salvage} fills a {@link TargetDirectory}.
 *   <li><b>The bytes.</b> {@link Folder} names the files. Each is a {@link FileId} followed by frames. A frame starts
 *       with a {@link FileFrameHeader}, and holds either a block of rows in {@link BlockFormat} or entries from an
 *       {@link EntryWriter}.
 * </ul>
 *
 * <p>Lock order: {@link Upkeep}'s lock for jobs, the leadership of the {@link GroupSync}, the {@link LogWriter}'s write
 * lock, the {@link Backlog}'s append lock. A store's writers hold their partitions' locks while they append, so nothing
 * here waits for a partition while it holds a lock of the log.
 *
 * <h2>The order of writing</h2>
 *
 * <p>A crash may come at any moment, so every writer of this format must keep these rules:
 *
 * <ul>
 *   <li>Sync a run's file and the directory before writing an entry that names the run.
 *   <li>Sync the next log file's header and the directory before writing the {@code END} that names that file.
 *   <li>Sync a log file, with its {@code END}, before writing the first frame of the next.
 *   <li>Before renaming a new manifest into place, sync it, its runs, and every logged change that those runs may
 *       already show.
 *   <li>Before renaming a manifest that has {@code CLOSED}, cut the log after its last frame and sync it.
 *   <li>Before changing the log again, rename a manifest without {@code CLOSED} into place, and sync the directory.
 *   <li>Delete a file only after syncing the entry or the rename that makes it obsolete.
 * </ul>
 *
 * <p>A directory without a manifest is new if it has no spare manifest, no {@code .rows} file, and no log beyond the
 * header of the first file. Otherwise it is damaged.
 *
 * <h2>Telling a torn write from damage</h2>
 *
 * <p>{@link LogScan} has the rule: a bad frame is damage if a later frame says that it had been synced. So that the
 * last entries have such a witness too, a writer adds an empty frame once they are synced, within one sync interval and
 * at close. The code calls this <em>vouching</em>. After a crash, damage to entries that no frame vouches for cannot be
 * told from a torn write, and neither can the loss of the end of the last log file.
 *
 * <p>A frame header's checksum covers its offset, so a reader that has lost its place can try each offset in turn to
 * find the next frame.
 *
 * <h2>Details of the format</h2>
 *
 * <ul>
 *   <li>A log or row file's number is decimal, with at least ten digits.
 *   <li>The id of a dropped table is not used again while the manifest or its log names it.
 *   <li>A table with no properties has one tree partition and {@code unknown} codecs.
 *   <li>The settings {@code page size} and {@code memory cap} are decimal, and are only hints of how the store was last
 *       opened. A backup adds {@code backup id}, a random number.
 *   <li>A writer that opens a directory starts a new branch in the lineage of each {@code OWNING} or {@code RENTING}
 *       partition, and records it before that partition's next change.
 *   <li>A lineage whose origin is 0 belongs to rows that have never left their store. Its origin is then derived from
 *       the directory's id, if the rows are supplied while it cannot be written.
 *   <li>{@code format-1} and {@code format-1-options} in {@code store/src/test/resources} are directories of version 1.
 * </ul>
 *
 * <p>A reader treats anything past these maximums as damage:
 *
 * <pre>
 * an encoded number                                        10 bytes
 * a table's id                                             2^31 - 2
 * a partition's number                                     65,535
 * a file's number; a run's offset, length or row count     10^15 - 1
 * a bound of generated keys                                2^63 - 1
 * a lineage                                                49 numbers
 * a text                                                   1 MiB
 * a key; a value                                           8,192 bytes; 16 MiB
 * the rows of one ROWS entry; a block                      32 MiB (a writer ends each at about 128 KiB)
 * </pre>
 */
package dev.shardleaf.durability.internal;
