package dev.shardleaf.durability.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * One checkpoint. It starts a new log file, writes a run for each partition that had changed by then, and replaces the
 * manifest. The older log files are then no longer needed.
 *
 * <p>Writers go on meanwhile, so a run may hold some of the changes in the new log file, and even parts of batches.
 * That does no harm, provided that those changes are synced before the manifest is. An entry says what a key becomes,
 * whatever it was before, so replaying the log gives the same rows either way.
 */
final class Checkpoint {
    /** A partition as it was at the start of the new log file. */
    private record Changed(StoredPartition live, int resets, int runs) {}

    private final Folder folder;
    private final Log log;
    private final Contents manifest = new Contents();
    private final List<Changed> changed = new ArrayList<>();

    Checkpoint(Folder folder, Log log) {
        this.folder = folder;
        this.log = log;
    }

    /** Also rewrites the partitions that have runs in these files. Returns the first log file that is still needed. */
    long run(Images images, RunFiles files, Set<Long> filesToEmpty, Runnable atCut) {
        boolean done = false;
        try {
            long firstLog = log.roll(contents -> {
                atCut.run();
                begin(contents, filesToEmpty);
            });
            changed.forEach(partition -> write(partition.live(), images, files));
            files.sync();
            log.awaitSynced();
            try {
                Manifest.write(folder, manifest, firstLog, null);
                done = true;
            } finally {
                if (done || folder.isStopped()) { // After a stop, either manifest may stand.
                    files.keep();
                }
            }
            return firstLog;
        } finally {
            boolean committed = done;
            log.amend(contents -> end(contents, committed));
        }
    }

    private void begin(Contents contents, Set<Long> filesToEmpty) {
        contents.describeTo(manifest);
        for (StoredPartition partition : contents.toRewrite(filesToEmpty)) {
            changed.add(new Changed(partition, partition.resets, partition.runs.size()));
            contents.setChanged(partition, false);
        }
    }

    private void write(StoredPartition partition, Images images, RunFiles files) {
        RunWriter writer = files.start();
        images.copy(partition.table, partition.number, writer);
        StoredRun run = files.finish(writer);
        manifest.partition(partition.table, partition.number).runs =
                run == null ? List.of() : List.of(run.asDistinct());
    }

    private void end(Contents contents, boolean committed) {
        for (Changed before : changed) {
            StoredPartition live = before.live();
            if (live.resets != before.resets() || !contents.has(live.table)) {
                continue;
            }
            if (committed) {
                List<StoredRun> runs = new ArrayList<>(manifest.partition(live.table, live.number).runs);
                runs.addAll(live.runs.subList(before.runs(), live.runs.size()));
                contents.setRuns(live, List.copyOf(runs));
            } else {
                contents.setChanged(live, true);
            }
        }
    }
}
