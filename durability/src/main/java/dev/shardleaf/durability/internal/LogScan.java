package dev.shardleaf.durability.internal;

import dev.shardleaf.durability.internal.disk.DiskException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads a log from its first file to its end, and tells a <em>torn tail</em>, the incomplete writes that a crash
 * leaves, from damage.
 *
 * <p>Writes that were not synced may reach the disk in any order, so sound frames after a bad one prove nothing. But
 * each frame says how much of its file had been synced when it was written. A bad frame is damage if a later one says
 * that it had been synced, or if the next file has any frame. Otherwise the log ends there.
 */
final class LogScan {
    /** Sound frames, end to end. */
    record Stretch(long file, long from, long to) {}

    /** Where the log ends, and how much of that file is known to have been synced. */
    record Tail(long file, long end, long vouched, boolean hasUnvouchedEntries) {}

    private final Folder folder;
    private final Contents contents;
    private final Consumer<DiskException> onDamage;
    private final @Nullable Cut limit;
    private final NavigableMap<Long, Long> files;
    private final List<Stretch> stretches = new ArrayList<>();
    private final List<Tail> tails = new ArrayList<>();

    /**
     * Prepares a scan. If a limit is given, the log is still being written, and must be sound up to that limit. If
     * {@code onDamage} returns normally, the scan goes on after the damage.
     */
    LogScan(Folder folder, Contents contents, Consumer<DiskException> onDamage, @Nullable Cut limit) {
        this.folder = folder;
        this.contents = contents;
        this.onDamage = onDamage;
        this.limit = limit;
        this.files = folder.list(FileId.Kind.LOG);
    }

    void scanFrom(long firstLog) {
        for (long number = firstLog; number != 0; ) {
            try (FileWindow file = folder.read(folder.id(FileId.Kind.LOG, number))) {
                number = scan(file, number);
            } catch (DiskException e) {
                onDamage.accept(e);
                number = after(number);
            }
        }
    }

    List<Stretch> stretches() {
        return stretches;
    }

    /** Returns the tail of each stretch. */
    List<Tail> tails() {
        return tails;
    }

    /** Returns the number of the next file, or 0 at the end of the log. */
    private long scan(FileWindow file, long number) {
        FileId id = folder.id(FileId.Kind.LOG, number);
        try {
            id.check(file);
        } catch (DiskException e) {
            onDamage.accept(e);
        }
        boolean limited = limit != null && limit.file() == number;
        if (limited) {
            file.endAt(Objects.requireNonNull(limit).offset());
        }
        FileFrameReader frames = new FileFrameReader(file, id);
        EntryReader entries = new EntryReader(frames, contents);
        for (long from = FileId.HEADER_BYTES; from != FileFrameReader.NONE; ) {
            long end = readStretch(frames, entries, number, from);
            if (entries.nextLog() != 0) {
                return checkNext(file, end, number, entries.nextLog());
            }
            boolean isEndOfLog = limit != null
                    ? limited && end == limit.offset()
                    : !frames.isVouchedFor(end) && !hasFramesAfter(number);
            if (isEndOfLog) {
                return 0;
            }
            onDamage.accept(file.damage(
                    end,
                    end == file.size()
                            ? "it is cut short"
                            : "a frame that had been synced has a wrong checksum or length"));
            from = frames.search(end + 1);
        }
        return after(number);
    }

    private long readStretch(FileFrameReader frames, EntryReader entries, long number, long from) {
        long end = from;
        long vouched = FileId.HEADER_BYTES;
        long entriesEnd = 0;
        for (; entries.nextLog() == 0 && frames.moveTo(end); end = frames.end()) {
            try {
                entries.readFrame();
            } catch (DiskException e) {
                onDamage.accept(e);
            }
            vouched = frames.synced();
            entriesEnd = frames.end() > frames.body() ? frames.end() : entriesEnd;
        }
        stretches.add(new Stretch(number, from, end));
        tails.add(new Tail(number, end, vouched, vouched < entriesEnd));
        return end;
    }

    private long checkNext(FileWindow file, long end, long number, long named) {
        if (named != number + 1) {
            onDamage.accept(file.damage(end, "it names " + named + " as the next log file"));
        }
        return number + 1;
    }

    /** A crash can leave the next file behind before this one names it, but never with a frame. */
    private boolean hasFramesAfter(long number) {
        for (long later : files.tailMap(number, false).keySet()) {
            FileId id = folder.id(FileId.Kind.LOG, later);
            try (FileWindow file = folder.read(id)) {
                if (new FileFrameReader(file, id).search(FileId.HEADER_BYTES) != FileFrameReader.NONE) {
                    return true;
                }
            }
        }
        return false;
    }

    private long after(long number) {
        return Objects.requireNonNullElse(files.higherKey(number), 0L);
    }
}
