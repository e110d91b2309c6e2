package dev.shardleaf.durability.internal;

import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;

/** Copies the files that a recovery would read at one point of the log. None of those bytes changes any more. */
final class Backup {
    /** The setting that tells a backup from the store that it was taken of, whose id its files keep. */
    static final String ID = "backup id";

    private Backup() {}

    static void copy(Folder source, long firstLog, Cut cut, Path directory) {
        Folder target = new Folder(source.disk, directory, source.storeId);
        TargetDirectory.fill(target, () -> {
            StoredRun.endsByFile(cut.runs())
                    .forEach((number, end) -> copy(source, source.id(FileId.Kind.ROWS, number), end, target));
            for (long number = firstLog; number <= cut.file(); number++) {
                long end = number == cut.file() ? cut.offset() : Long.MAX_VALUE;
                copy(source, source.id(FileId.Kind.LOG, number), end, target);
            }
            Contents manifest = new Contents();
            Manifest.read(source.disk, source.path.resolve(Folder.MANIFEST), manifest);
            manifest.setting(ID, Long.toString(ThreadLocalRandom.current().nextLong()));
            target.syncDirectory();
            Manifest.write(target, manifest, firstLog, null);
            check(target, cut);
        });
    }

    private static void copy(Folder source, FileId file, long end, Folder target) {
        FileCopy.copy(source.disk, source.pathOf(file), end, target, target.pathOf(file));
    }

    private static void check(Folder target, Cut cut) {
        Survey survey = Survey.of(target.disk, target.path, cut);
        survey.readAll((partition, rows) -> {});
        Log log = new Log(target, survey.contents(), LogFile.resume(target, survey.tail(), () -> {}));
        Manifest.setClosedAt(target, log.close());
    }
}
