package dev.shardleaf.durability.internal;

import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.durability.internal.disk.Disk;
import dev.shardleaf.durability.internal.disk.DiskException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import org.agrona.collections.IntHashSet;

/** Copies every sound frame of a damaged directory to a new one, file to file, and so needs no room in memory. */
public final class Salvage {
    /** More generated keys than a lost stretch of the log can have handed out. */
    private static final long ID_GAP = 1L << 32;

    private final Set<String> losses = new LinkedHashSet<>();
    private final IntHashSet undefinedTables = new IntHashSet();
    private final Contents saved = new Contents();
    private final EntryWriter frame = new EntryWriter();
    private long rowCount;

    private Salvage() {}

    public static Salvage run(Disk disk, Path from, Path to) {
        if (disk.list(from) == null) {
            throw Directory.noStore(from);
        }
        Disk.Lock lock = Directory.lock(disk, from, true);
        try {
            Salvage salvage = new Salvage();
            Survey survey = salvage.survey(disk, from);
            Folder target = Directory.newFolder(disk, to);
            TargetDirectory.fill(target, () -> salvage.copy(survey, target));
            return salvage;
        } finally {
            lock.release(false);
        }
    }

    /** Returns how many puts and removals were copied. */
    public long rows() {
        return rowCount;
    }

    /** Returns a sentence on each place that could not be read. */
    public List<String> losses() {
        return List.copyOf(losses);
    }

    private void note(DiskException fault) {
        losses.add(String.valueOf(fault.getMessage()));
    }

    private Survey survey(Disk disk, Path from) {
        Map<String, Long> names = Objects.requireNonNull(disk.list(from));
        for (String name : List.of(Folder.MANIFEST, Folder.SPARE_MANIFEST)) {
            Contents contents = Contents.forgiving();
            try {
                if (!names.containsKey(name)) {
                    throw DiskException.damaged(from.resolve(name), 0, "the file is missing");
                }
                Manifest manifest = Manifest.read(disk, from.resolve(name), contents);
                Folder folder = new Folder(disk, from, manifest.storeId(), this::note);
                Survey survey = new Survey(folder, manifest.firstLog(), contents, this::note, null);
                if (name.equals(Folder.MANIFEST)) { // The spare may tell of an earlier close.
                    survey.checkAgainst(manifest);
                }
                return survey;
            } catch (DiskException e) {
                if (e.kind() != DiskException.Kind.DAMAGED && e.getCause() == null) {
                    throw e; // Neither damage nor an I/O error, so a newer format, in which sound frames may mean
                    // something else.
                }
                note(e);
            }
        }
        return surveyLogAlone(disk, from);
    }

    private Survey surveyLogAlone(Disk disk, Path from) {
        Folder unknown = new Folder(disk, from, 0);
        NavigableMap<Long, Long> logs = unknown.list(FileId.Kind.LOG);
        if (logs.isEmpty()) {
            throw Directory.noStore(from);
        }
        if (logs.firstKey() > 1) {
            losses.add("Without a manifest, all that was written before the last checkpoint is lost.");
        }
        try (FileWindow first = unknown.read(unknown.id(FileId.Kind.LOG, logs.firstKey()))) {
            Folder folder =
                    new Folder(disk, from, FileId.read(first, FileId.Kind.LOG).storeId(), this::note);
            return new Survey(folder, logs.firstKey(), Contents.forgiving(), this::note, null);
        }
    }

    private void copy(Survey survey, Folder target) {
        define(survey.contents());
        try (RunFiles files = new RunFiles(target, new RowFileNumbers(0))) {
            RunReader reader = survey.runReader();
            survey.contents().partitions().forEach(partition -> copyRuns(partition, reader, files));
            files.sync();
            files.keep();
        }
        try (LogFile log = LogFile.create(target, 1, 0)) {
            survey.readLog(survey.contents().partitions(), (partition, rows) -> copyRows(partition, rows, log));
            flush(log);
            log.sync(log.end());
            flush(log); // An empty frame, which vouches for the others.
            log.sync(log.end());
            Manifest.write(target, saved, 1, new LogEnd(1, log.end()));
        }
    }

    /** Of two tables with one name, the older was dropped by an entry that is lost. */
    private void define(Contents found) {
        found.settings().forEach(saved::setting);
        Set<String> names = new HashSet<>();
        List<StoredTable> tables = found.tables();
        for (int i = tables.size() - 1; i >= 0; i--) {
            StoredTable table = tables.get(i);
            String name = table.name();
            for (long number = table.id(); !names.add(name); number++) {
                name = "salvaged-" + number;
            }
            saved.table(table.id(), name, table.properties(), table.initialState());
            if (table.properties().isEmpty()) {
                undefinedTables.add(table.id());
                losses.add("A table's name and options are lost. Its rows are in '%s', as bytes.".formatted(name));
            } else {
                table.partitions().forEach(this::copyState);
            }
        }
        if (found.hasInventedTables() && losses.isEmpty()) {
            losses.add("The creation of a table is lost. The table was dropped later, so its rows are not needed.");
        }
    }

    private void copyState(StoredPartition partition) {
        // An evicted partition takes no rows, so if it has some, the entry that made it owned is lost.
        boolean wasOwned = partition.state == StoredState.EVICTED && partition.hasLoggedRows();
        StoredState state = wasOwned ? StoredState.OWNING : partition.state;
        saved.state(partition.table, partition.number, state, partition.position, partition.sealedFor);
        boolean mayHaveMore = partition.nextId > 0 && partition.nextId < Long.MAX_VALUE - ID_GAP && !losses.isEmpty();
        saved.nextId(partition.table, partition.number, partition.nextId + (mayHaveMore ? ID_GAP : 0));
    }

    private void copyRuns(StoredPartition partition, RunReader reader, RunFiles files) {
        for (StoredRun run : partition.baseRuns()) {
            RunWriter writer = files.start();
            reader.read(partition, run, (unused, rows) -> writer.add(rows, 0, rows.size()));
            StoredRun copy = files.finish(writer);
            if (copy != null) {
                saved.run(partition.table, numberOf(partition), copy);
                rowCount += copy.rows();
            }
        }
    }

    private void copyRows(StoredPartition partition, RowList rows, LogFile log) {
        frame.rows(partition.table, numberOf(partition), partition.position, rows, rows.bytes(0, rows.size()));
        rowCount += rows.size();
        if (frame.bodyBytes() >= Backlog.FRAME_BYTES) {
            flush(log);
        }
    }

    private void flush(LogFile log) {
        log.write(frame);
        frame.clear();
    }

    private int numberOf(StoredPartition partition) {
        return undefinedTables.contains(partition.table) ? 0 : partition.number;
    }
}
