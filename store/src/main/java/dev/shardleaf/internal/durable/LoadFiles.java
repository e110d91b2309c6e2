package dev.shardleaf.internal.durable;

import dev.shardleaf.durability.internal.RunFiles;
import dev.shardleaf.durability.internal.RunWriter;
import dev.shardleaf.durability.internal.StoredRun;
import dev.shardleaf.durability.internal.Upkeep;
import dev.shardleaf.internal.journal.LoadJournal;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;

/** A bulk load on its way to the disk: a run for each partition, and one record that names them all. */
final class LoadFiles implements LoadJournal {
    /** A partition's run, the position that it leads to, and how many rows the partition had without it. */
    private record Written(Target partition, StoredRun run, long position, long rowsBefore) {
        boolean hasEveryRow() {
            return run.rows() == partition.size();
        }

        /** Returns whether earlier runs or entries stay, with rows that this one replaces. */
        boolean leavesGarbage() {
            return !hasEveryRow() && rowsBefore + run.rows() > partition.size();
        }
    }

    private final TableLog table;
    private final RunFiles files;
    private final Queue<Written> runs = new ConcurrentLinkedQueue<>();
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
            if (run != null) {
                runs.add(new Written(partition, run.asDistinct(), position, partition.size()));
            }
        });
    }

    @Override
    public void commit() {
        Conversions.onDisk(() -> {
            if (runs.stream().anyMatch(Written::leavesGarbage)) {
                long bytes =
                        runs.stream().mapToLong(written -> written.run.bytes()).sum();
                table.store.admission().checkRoomAfterRuns(bytes);
            }
            files.sync();
        });
        long lineageBytes = runs.stream()
                .mapToLong(written -> written.partition.journal().unrecordedBytes())
                .sum();
        table.store.commit(runs.size(), lineageBytes, () -> {
            files.keep();
            for (Written written : runs) {
                int number = written.partition.number();
                table.append(entries -> {
                    if (written.hasEveryRow()) {
                        entries.reset(table.id, number); // Its earlier files can then go with no checkpoint.
                    }
                    entries.run(table.id, number, written.run);
                });
                written.partition.journal().reached(written.position);
            }
        });
        committed = true;
        Upkeep upkeep = table.store.upkeep();
        upkeep.wantSweep();
        runs.forEach(written -> upkeep.reviewRuns(table.id, written.partition.number(), written.partition.size()));
    }

    @Override
    public void close() {
        if (!committed) {
            table.failedLoads.incrementAndGet();
        }
        files.close();
    }
}
