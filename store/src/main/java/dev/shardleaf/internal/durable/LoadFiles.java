package dev.shardleaf.internal.durable;

import dev.shardleaf.durability.internal.RunFiles;
import dev.shardleaf.durability.internal.RunWriter;
import dev.shardleaf.durability.internal.StoredRun;
import dev.shardleaf.durability.internal.Upkeep;
import dev.shardleaf.internal.journal.LoadJournal;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** A bulk load on its way to the disk: a run for each partition, and one record that names them all. */
final class LoadFiles implements LoadJournal {
    /** A partition's run, the position that it leads to, and how many rows the partition had without it. */
    private record Written(StoredRun run, long position, long rowsBefore) {
        boolean hasEveryRowOf(Target partition) {
            return run.rows() == partition.size();
        }

        /** Returns whether earlier runs or entries stay, with rows that this one replaces. */
        boolean leavesGarbageIn(Target partition) {
            return !hasEveryRowOf(partition) && rowsBefore + run.rows() > partition.size();
        }
    }

    private final TableLog table;
    private final RunFiles files;
    private final Map<Target, Written> runs = new ConcurrentHashMap<>();
    private boolean committed;

    LoadFiles(TableLog table) {
        this.table = table;
        this.files = table.store.upkeep().newRunFiles();
    }

    @Override
    public void write(Target partition, long position, Consumer<Rows> source) {
        Conversions.onDisk(() -> {
            RunWriter writer = files.start();
            source.accept(writer::add);
            StoredRun run = files.finish(writer);
            if (run != null && runs.put(partition, new Written(run.asDistinct(), position, partition.size())) != null) {
                throw new AssertionError("A load writes each partition once.");
            }
        });
    }

    @Override
    public void commit() {
        Conversions.onDisk(() -> {
            if (runs.entrySet().stream().anyMatch(run -> run.getValue().leavesGarbageIn(run.getKey()))) {
                long bytes = runs.values().stream()
                        .mapToLong(written -> written.run().bytes())
                        .sum();
                table.store.admission().checkRoomAfterRuns(bytes);
            }
            files.sync();
        });
        table.store.commit(runs.size(), () -> {
            files.keep();
            runs.forEach((partition, written) -> {
                table.append(entries -> {
                    if (written.hasEveryRowOf(partition)) {
                        entries.reset(
                                table.id, partition.number()); // Its earlier files can then go with no checkpoint.
                    }
                    entries.run(table.id, partition.number(), written.run());
                });
                partition.journal().reached(written.position());
            });
        });
        committed = true;
        Upkeep upkeep = table.store.upkeep();
        upkeep.wantSweep();
        runs.keySet().forEach(partition -> upkeep.reviewRuns(table.id, partition.number(), partition.size()));
    }

    @Override
    public void close() {
        if (!committed) {
            table.failedLoads.incrementAndGet();
        }
        files.close();
    }
}
