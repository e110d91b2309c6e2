package dev.shardleaf.durability.internal;

import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.durability.internal.disk.Disk;
import dev.shardleaf.durability.internal.disk.DiskException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a directory was found to hold. Its manifest and log have been read once, skipping the rows, which any number of
 * threads can then read in parallel. Nothing here writes.
 */
public final class Survey {
    /** Takes a partition's puts and removals, in order. The rows are valid only during the call. */
    public interface RowSink {
        void accept(StoredPartition partition, RowList rows);
    }

    final Folder folder;
    final long firstLog;
    final List<LogScan.Tail> tails;

    boolean wasClosedCleanly;

    private final Contents contents;
    private final List<LogScan.Stretch> stretches;
    private final Consumer<DiskException> onDamage;

    /** Reads the log on top of a manifest's contents. */
    Survey(Folder folder, long firstLog, Contents contents, Consumer<DiskException> onDamage, @Nullable Cut limit) {
        LogScan scan = new LogScan(folder, contents, onDamage, limit);
        scan.scanFrom(firstLog);
        this.folder = folder;
        this.firstLog = firstLog;
        this.contents = contents;
        this.onDamage = onDamage;
        this.stretches = scan.stretches();
        this.tails = scan.tails();
    }

    /** Surveys a directory that must be sound, up to a limit if its log is being written. */
    static Survey of(Disk disk, Path directory, @Nullable Cut limit) {
        Contents contents = new Contents();
        Manifest manifest = Manifest.read(disk, directory.resolve(Folder.MANIFEST), contents);
        Survey survey = new Survey(
                new Folder(disk, directory, manifest.storeId()), manifest.firstLog(), contents, Survey::refuse, limit);
        if (limit == null) {
            survey.checkAgainst(manifest);
        }
        return survey;
    }

    /** After a clean close there is no torn tail, so the log must end exactly where the manifest says. */
    void checkAgainst(Manifest manifest) {
        LogEnd closedAt = manifest.closedAt();
        if (closedAt == null) {
            return;
        }
        wasClosedCleanly = true;
        long size = folder.list(FileId.Kind.LOG).getOrDefault(closedAt.file(), 0L);
        boolean stopsEarlier = !tails.isEmpty() && tail().file() < closedAt.file();
        long soundEnd = tails.isEmpty() ? 0 : tail().end();
        if (stopsEarlier) {
            reportDamage(tail().file(), soundEnd, "it ends before it names the next log file");
        } else if (size != closedAt.bytes()) {
            long offset = size > closedAt.bytes() ? closedAt.bytes() : Math.min(size, soundEnd);
            String what = "it has %,d bytes, and had %,d when the store was closed";
            reportDamage(closedAt.file(), offset, what.formatted(size, closedAt.bytes()));
        } else if (soundEnd != size) {
            reportDamage(closedAt.file(), soundEnd, "a frame that had been synced has a wrong checksum or length");
        }
    }

    public Contents contents() {
        return contents;
    }

    /** Returns the size of the log's frames. */
    public long logBytes() {
        return stretches.stream()
                .mapToLong(stretch -> stretch.to() - stretch.from())
                .sum();
    }

    /** Returns a reader of runs, for one thread. */
    public RunReader runReader() {
        return new RunReader(folder, onDamage);
    }

    /** Reads what follows the {@link StoredPartition#baseRuns() base runs} of these partitions, in the log's order. */
    public void readLog(List<StoredPartition> partitions, RowSink sink) {
        if (partitions.stream().noneMatch(StoredPartition::hasLoggedRows)) {
            return;
        }
        LogReplay replay = new LogReplay(partitions, runReader(), sink);
        for (LogScan.Stretch stretch : stretches) {
            FileId id = folder.id(FileId.Kind.LOG, stretch.file());
            try (FileWindow file = folder.read(id)) {
                file.endAt(stretch.to());
                replay(new FileFrameReader(file, id), stretch, replay);
            }
        }
    }

    /** Returns the end of a sound log. */
    LogScan.Tail tail() {
        return tails.get(tails.size() - 1);
    }

    /** Reads every row that counts. */
    void readAll(RowSink sink) {
        RunReader reader = runReader();
        for (StoredPartition partition : contents.partitions()) {
            partition.baseRuns().forEach(run -> reader.read(partition, run, sink));
        }
        readLog(contents.partitions(), sink);
    }

    private void reportDamage(long logFile, long offset, String what) {
        onDamage.accept(DiskException.damaged(folder.pathOf(folder.id(FileId.Kind.LOG, logFile)), offset, what));
    }

    /** Refuses a directory at its first fault. */
    private static void refuse(DiskException fault) {
        throw fault;
    }

    private void replay(FileFrameReader frames, LogScan.Stretch stretch, LogReplay replay) {
        EntryReader entries = new EntryReader(frames, replay);
        for (long next = stretch.from(); next < stretch.to(); next = frames.end()) {
            if (!frames.moveTo(next)) {
                throw frames.file.damage(next, "a frame changed while it was being read");
            }
            try {
                entries.readFrame();
            } catch (DiskException e) {
                if (e.kind() != DiskException.Kind.DAMAGED) {
                    throw e; // It may be the sink's.
                }
                onDamage.accept(e);
            }
        }
    }
}
