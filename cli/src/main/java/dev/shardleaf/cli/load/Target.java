package dev.shardleaf.cli.load;

import dev.shardleaf.Codec;
import dev.shardleaf.Codecs;
import dev.shardleaf.IndexKind;
import dev.shardleaf.PartitionState;
import dev.shardleaf.ShardleafException;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.console.Text;
import dev.shardleaf.cli.data.Layout;
import dev.shardleaf.cli.input.InputFile;
import dev.shardleaf.internal.definition.TableDefinition;
import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The table that a file is to go into. A new one keeps the file's layout, and one that exists must have it.
 *
 * @param index null if the user named none, and likewise {@code partitions}
 */
public record Target(
        String name, @Nullable IndexKind index, @Nullable Integer partitions) {
    private static final int TREE_PARTITIONS = 32;
    private static final int HASH_PARTITIONS = 256;

    /** A table opens with it whichever codecs it was made with. */
    private static final Codec<byte[]> ANY_CODEC = Codec.of(bytes -> bytes, bytes -> bytes);

    public Target {
        try {
            TableDefinition.checkName("table", name);
        } catch (IllegalArgumentException e) {
            throw CommandException.badInput(String.valueOf(e.getMessage()));
        }
    }

    /** Loads the file, or leaves the store as it was. */
    public LoadResult load(Store store, FileLoad load, long startNanos) {
        Table<?, ?> existing = store.tableNames().contains(name) ? store.table(name, ANY_CODEC, ANY_CODEC) : null;
        if (existing != null && isLeftOver(existing)) {
            store.dropTable(name);
            existing = null;
        }
        Table<?, ?> table = existing == null ? create(store, load.file().layout()) : conform(load.file(), existing);
        long entriesBefore = table.size();
        try {
            FileLoad.Counts counts = load.into(table);
            long added = table.size() - entriesBefore;
            return new LoadResult(
                    name,
                    counts.rows(),
                    added,
                    counts.changes() - added,
                    table.size(),
                    store.stats().usedBytes(),
                    Duration.ofNanos(System.nanoTime() - startNanos));
        } catch (RuntimeException e) {
            if (existing == null) {
                dropDespite(store, e);
            }
            throw e;
        }
    }

    /** A first load that is killed leaves its table behind, without a row. That must not dictate the next one's columns. */
    private static boolean isLeftOver(Table<?, ?> table) {
        return Layout.fromMetadata(table.options().metadata()) != null
                && IntStream.range(0, table.options().partitions())
                        .mapToObj(table::partition)
                        .allMatch(partition -> partition.state() == PartitionState.OWNING
                                && partition.position() == 0
                                && partition.size() == 0);
    }

    private Table<?, ?> create(Store store, Layout layout) {
        IndexKind kind = Objects.requireNonNullElse(index, IndexKind.TREE);
        TableOptions options = TableOptions.defaults()
                .index(kind)
                .partitions(Objects.requireNonNullElse(
                        partitions, kind == IndexKind.TREE ? TREE_PARTITIONS : HASH_PARTITIONS));
        try {
            options = options.metadata(layout.toMetadata());
        } catch (IllegalArgumentException e) {
            throw CommandException.badInput(
                    "The names of the columns are too long to keep with the table. " + e.getMessage());
        }
        return store.table(name, Codecs.STRING, Codecs.BYTES, options);
    }

    private Table<?, ?> conform(InputFile file, Table<?, ?> table) {
        Layout layout = Layout.fromMetadata(table.options().metadata());
        if (layout == null) {
            throw CommandException.badInput(
                    "Table %s was not loaded from a file, so it has no columns. Load into another --table."
                            .formatted(Text.quote(name)));
        }
        checkSame("--index", index, table.options().index());
        checkSame("--partitions", partitions, table.options().partitions());
        file.conformTo(layout, name);
        return table;
    }

    private void checkSame(String option, @Nullable Object given, Object own) {
        if (given != null && !given.equals(own)) {
            throw CommandException.badInput(
                    "Table %s was made with %s %s. Leave the option out, or load into another --table."
                            .formatted(Text.quote(name), option, own.toString().toLowerCase(Locale.ROOT)));
        }
    }

    private void dropDespite(Store store, RuntimeException failure) {
        try {
            store.dropTable(name);
        } catch (ShardleafException e) {
            failure.addSuppressed(e);
        }
    }
}
