package dev.shardleaf.cli.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardleaf.BulkLoad.OnDuplicate;
import dev.shardleaf.DuplicateKeyException;
import dev.shardleaf.PartitionStateException;
import dev.shardleaf.Table;
import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.console.Progress;
import dev.shardleaf.cli.console.Sizes;
import dev.shardleaf.cli.console.Text;
import dev.shardleaf.cli.input.InputFile;
import dev.shardleaf.cli.input.RowSink;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.internal.TypedBulkLoad;
import dev.shardleaf.internal.bulk.Feeder;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;

/**
 * Loads a file into a table, all or nothing. Rows are ranked by their line numbers, so the row that is kept for a
 * repeated key does not depend on the threads. Repeated keys are reported only if the file has no other error.
 */
public record FileLoad(InputFile file, OnDuplicate onDuplicate, int threads, Progress progress) {
    /** How many rows the file had, and how many keys they added or replaced. */
    public record Counts(long rows, long changes) {}

    /** Takes a table whose rows have the file's layout. They go in as bytes, past its codecs. */
    public Counts into(Table<?, ?> table) {
        try (var load = (TypedBulkLoad<?, ?>) table.bulkLoad(onDuplicate)) {
            Queue<Feeder> feeders = new ConcurrentLinkedQueue<>();
            Supplier<RowSink> sinks = () -> {
                Feeder feeder = load.newFeeder();
                feeders.add(feeder);
                return new FeederSink(feeder, table.maxKeyBytes());
            };
            long rows = file.read(threads, sinks, progress);
            feeders.forEach(Feeder::close);
            progress.say("Indexing " + Sizes.count(rows) + " rows");
            return new Counts(rows, load.commit(threads));
        } catch (DuplicateKeyException e) {
            throw repeated(e, table.name());
        } catch (PartitionStateException e) {
            throw CommandException.failed(
                    "Partition %d of table %s is %s here, so this store does not own it. Load where it is owned, or into another --table."
                            .formatted(e.partition(), Text.quote(table.name()), e.state()));
        }
    }

    private CommandException repeated(DuplicateKeyException e, String tableName) {
        String problem = e.earlierOrdinal().isPresent()
                ? "is also on line %d. Remove one of the rows, choose a --key that is unique, or give --on-duplicate first or last."
                        .formatted(e.earlierOrdinal().getAsLong())
                : "is already in table %s. Give --on-duplicate first to keep the table's rows, or last to replace them."
                        .formatted(Text.quote(tableName));
        return CommandException.badInput("%s, line %d: the key %s %s"
                .formatted(file.name(), e.ordinal(), Text.quote(new String(e.encodedKey(), UTF_8)), problem));
    }

    private record FeederSink(Feeder feeder, int maxKeyBytes) implements RowSink {
        @Override
        public RowBuffer rows() {
            return feeder.rows();
        }

        @Override
        public void take(long line) {
            feeder.takeAppended(line);
        }
    }
}
