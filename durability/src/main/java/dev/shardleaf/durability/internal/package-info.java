/**
 * Keeps batches of rows in a directory: a log, runs of rows that checkpoints and loads write, and a manifest of them.
 * Owns the stored format, which {@code docs/disk-format.md} specifies. Knows nothing of pages, indexes or codecs.
 *
 * <dl>
 *   <dt>Opening
 *   <dd>{@link Directory} holds the lock. A {@link Survey} reads the {@link Manifest} and, by a {@link LogScan}, the log into {@link
 *       Contents}. Rows then come from a {@link RunReader} and a {@link LogReplay}.
 *   <dt>Writing
 *   <dd>{@link Admission} gives a write its room, within what {@link DiskSpace} allows. The {@link Log} takes {@linkplain EntryHandler entries}, and
 *       {@link RunFiles} take the rows that bypass it. {@link Upkeep} runs each {@link Checkpoint} and the {@link FileSweeper}.
 *   <dt>Copying
 *   <dd>A {@link Backup} or a {@link Salvage} fills a {@link TargetDirectory}.
 *   <dt>The bytes
 *   <dd>{@link Folder} names the files. Each is a {@link FileId} and then frames, which start with a {@link FileFrameHeader} and hold
 *       {@linkplain BlockFormat blocks of rows}, or entries that {@link EntryWriter} and {@link EntryReader} know.
 * </dl>
 *
 * <p>Lock order: {@code Upkeep}'s lock for jobs, the lead of the {@link GroupSync}, the {@link LogWriter}'s write lock, the {@link
 * Backlog}'s append lock. A store's writers hold their partitions while they append, so nothing here waits for a partition while it
 * holds a lock of the log.
 */
package dev.shardleaf.durability.internal;
