package dev.shardleaf.cli.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardleaf.BulkLoad;
import dev.shardleaf.BulkLoad.OnDuplicate;
import dev.shardleaf.DuplicateKeyException;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.console.Progress;
import dev.shardleaf.cli.console.Sizes;
import dev.shardleaf.cli.console.Text;
import dev.shardleaf.cli.input.Fields;
import dev.shardleaf.cli.input.InputFile;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;

/** Loads a file into a table, all or nothing. A row's ordinal is its line, so the file alone settles repeated keys. */
public record FileLoad(InputFile file, OnDuplicate onDuplicate, int threads, Progress progress) {
    /** How many rows the file had, and how many keys they added or replaced. */
    public record Counts(long rows, long changes) {}

    /** Takes a table that exists, and whose rows have the file's layout. */
    public Counts into(Store store, String tableName) {
        Table<Fields, Fields> table =
                store.table(tableName, file.shape().keyCodec(), file.shape().valueCodec());
        try (BulkLoad<Fields, Fields> load = table.bulkLoad(onDuplicate)) {
            Queue<BulkLoad.Writer<Fields, Fields>> writers = new ConcurrentLinkedQueue<>();
            long rows = file.read(threads, () -> sinkOf(load.writer(), writers), progress);
            writers.forEach(BulkLoad.Writer::close);
            progress.say("Indexing " + Sizes.count(rows) + " rows");
            return new Counts(rows, load.commit(threads));
        } catch (DuplicateKeyException e) {
            throw repeated(e, tableName);
        }
    }

    private static Consumer<Fields> sinkOf(
            BulkLoad.Writer<Fields, Fields> writer, Queue<BulkLoad.Writer<Fields, Fields>> writers) {
        writers.add(writer);
        return fields -> writer.put(fields, fields, fields.line());
    }

    private CommandException repeated(DuplicateKeyException e, String tableName) {
        String problem = e.earlierOrdinal().isPresent()
                ? "is also on line %d. Remove one of the rows, choose a --key that is unique, or give --on-duplicate first or last."
                        .formatted(e.earlierOrdinal().getAsLong())
                : "is already in table %s. Give --on-duplicate first to keep the table's rows, or last to replace them."
                        .formatted(Text.quote(tableName));
        return CommandException.badInput("%s, line %d: the key %s %s"
                .formatted(file.name(), e.ordinal(), Text.quote(new String(e.key(), UTF_8)), problem));
    }
}
