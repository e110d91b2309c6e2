package dev.shardleaf.durability.internal;

import dev.shardleaf.core.internal.alert.Alerts;
import dev.shardleaf.durability.internal.disk.Disk;
import dev.shardleaf.durability.internal.disk.DiskException;
import dev.shardleaf.durability.internal.disk.DiskFile;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Contents} at the start of a log file. It is replaced by a rename. There is a spare copy, because nothing
 * else says which runs are needed, so a salvage depends on the spare if the manifest is lost.
 *
 * @param closedAt where a clean close left the log, or null if the log may have changed since, as it has after a crash
 */
record Manifest(long storeId, long firstLog, @Nullable LogEnd closedAt) {
    /** Reads a manifest's entries into the contents. */
    static Manifest read(Disk disk, Path path, Contents contents) {
        try (FileWindow file = new FileWindow(disk, path)) {
            FileId id = FileId.read(file, FileId.Kind.MANIFEST);
            FileFrameReader frames = new FileFrameReader(file, id);
            if (!frames.moveTo(FileId.HEADER_BYTES) || frames.end() != file.size()) {
                throw file.damage(FileId.HEADER_BYTES, "its frame has a wrong checksum or length");
            }
            EntryReader entries = new EntryReader(frames, contents);
            entries.readFrame();
            boolean onlyRuns = contents.partitions().stream().noneMatch(stored -> stored.changed || stored.resets > 0);
            if (entries.nextLog() == 0 || !onlyRuns) {
                throw file.damage(FileId.HEADER_BYTES, "its entries are not those of a manifest");
            }
            return new Manifest(id.storeId(), entries.nextLog(), entries.closedAt());
        }
    }

    /** Records where a clean close has left the log. Before the log changes again, call this with null. */
    static void setClosedAt(Folder folder, @Nullable LogEnd end) {
        folder.checkHeld();
        Contents contents = new Contents();
        Manifest old = read(folder.disk, folder.path.resolve(Folder.MANIFEST), contents);
        if (Objects.equals(old.closedAt, end)) {
            return;
        }
        try {
            write(folder, contents, old.firstLog, end);
        } catch (DiskException e) {
            if (e.kind() != DiskException.Kind.FULL) {
                throw e;
            }
            folder.disk.delete(folder.path.resolve(Folder.SPARE_MANIFEST)); // It has about the room that is needed.
            write(folder, contents, old.firstLog, end);
            renewSpare(folder);
        }
    }

    /** Replaces the manifest. If this throws and has not stopped the folder, the old one stands. */
    static void write(Folder folder, Contents contents, long firstLog, @Nullable LogEnd closedAt) {
        EntryWriter frame = new EntryWriter();
        contents.describeTo(frame);
        if (closedAt != null) {
            frame.closed(closedAt);
        }
        frame.end(firstLog);
        FileId id = folder.id(FileId.Kind.MANIFEST, 0);
        Path fresh = folder.path.resolve(Folder.NEW_MANIFEST);
        long bytes;
        try (DiskFile file = folder.create(fresh, id)) {
            bytes = frame.writeTo(file, id, FileId.HEADER_BYTES, 0);
            folder.sync(file);
        }
        folder.manifestBytes = Math.min(folder.manifestBytes, bytes);
        try {
            folder.disk.rename(fresh, folder.path.resolve(Folder.MANIFEST));
        } catch (DiskException e) {
            throw folder.stop(e); // No one can say which manifest the next open will find.
        }
        folder.manifestBytes = bytes;
        folder.syncDirectory();
    }

    /** Makes the spare equal to the manifest. Call it before deleting a file that only the spare still names. */
    static void renewSpare(Folder folder) {
        Path spare = folder.path.resolve(Folder.SPARE_MANIFEST);
        folder.checkHeld();
        try {
            FileCopy.copy(folder.disk, folder.path.resolve(Folder.MANIFEST), Long.MAX_VALUE, folder, spare);
        } catch (DiskException e) {
            folder.disk.delete(spare); // A full disk must not keep a checkpoint from freeing space.
            folder.checkNotStopped();
            Alerts.DURABILITY.warn(
                    "%s has no spare manifest until its next checkpoint: %s".formatted(folder.path, e.getMessage()));
        }
    }
}
