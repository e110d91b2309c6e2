package dev.shardleaf.internal.durable;

import dev.shardleaf.durability.internal.Run;
import dev.shardleaf.durability.internal.RunFiles;
import dev.shardleaf.durability.internal.RunWriter;
import dev.shardleaf.durability.internal.Upkeep;
import dev.shardleaf.internal.journal.LoadJournal;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** A bulk load on its way to the disk: a run for each partition, and one record that names them all. */
final class LoadFiles implements LoadJournal {
    private record Written(Run run, long position) {}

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
        Terms.onDisk(() -> {
            RunWriter writer = files.start();
            source.accept(writer::add);
            Run run = files.finish(writer);
            if (run != null && runs.put(partition, new Written(run.asDistinct(), position)) != null) {
                throw new AssertionError("A load writes each partition once.");
            }
        });
    }

    @Override
    public void commit() {
        Terms.onDisk(files::sync);
        table.store.commit(runs.size(), () -> {
            files.keep();
            runs.forEach((partition, written) -> {
                table.append(entries -> entries.run(table.id, partition.number(), written.run()));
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
