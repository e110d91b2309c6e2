package dev.shardleaf.cli.load;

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
import dev.shardleaf.cli.data.Tables;
import dev.shardleaf.cli.input.InputFile;
import dev.shardleaf.internal.LocalStore;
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
public record TargetTable(
        String name, @Nullable IndexKind index, @Nullable Integer partitions) {
    private static final int TREE_PARTITIONS = 32;
    private static final int HASH_PARTITIONS = 256;

    public TargetTable {
        try {
            TableDefinition.checkName("table", name);
        } catch (IllegalArgumentException e) {
            throw CommandException.badInput(String.valueOf(e.getMessage()));
        }
    }

    /**
     * Loads the file, or leaves the store as it was. If an existing table does not match the file or the options, it is
     * created again, but only if it has never had a row and no program gave it other options, such as a time to live.
     */
    public LoadResult load(Store store, FileLoad load, long startNanos) {
        Layout layout = load.file().layout();
        Table<?, ?> existing = store.tableNames().contains(name) ? Tables.openAsBytes(store, name) : null;
        if (existing != null && (!isLeftover(existing) || isAsAsked(existing.options(), layout))) {
            conform(load.file(), existing);
            return fill(store, existing, load, startNanos);
        }

        // A first load that is killed leaves its table behind, and that must not dictate the next one's columns.
        TableOptions options = optionsFor(layout);
        TableOptions former = existing == null ? null : existing.options();
        Table<?, ?> table = createAnew(store, options);
        try {
            return fill(store, table, load, startNanos);
        } catch (RuntimeException e) {
            undoCreation(store, former, e);
            throw e;
        }
    }

    private LoadResult fill(Store store, Table<?, ?> table, FileLoad load, long startNanos) {
        long entriesBefore = table.size();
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
    }

    /** Returns whether the table has never had a row, and has no option that a load could not give it again. */
    private static boolean isLeftover(Table<?, ?> table) {
        TableOptions options = table.options();
        return Layout.fromMetadata(options.metadata()) != null
                && options.equals(TableOptions.defaults()
                        .index(options.index())
                        .partitions(options.partitions())
                        .metadata(options.metadata()))
                && IntStream.range(0, options.partitions())
                        .mapToObj(table::partition)
                        .allMatch(partition -> partition.state() == PartitionState.OWNING
                                && partition.position() == 0
                                && partition.size() == 0);
    }

    private boolean isAsAsked(TableOptions options, Layout layout) {
        return layout.equals(Layout.fromMetadata(options.metadata()))
                && (index == null || index == options.index())
                && (partitions == null || partitions == options.partitions());
    }

    private TableOptions optionsFor(Layout layout) {
        IndexKind kind = Objects.requireNonNullElse(index, IndexKind.TREE);
        TableOptions options = TableOptions.defaults()
                .index(kind)
                .partitions(Objects.requireNonNullElse(
                        partitions, kind == IndexKind.TREE ? TREE_PARTITIONS : HASH_PARTITIONS));
        try {
            return options.metadata(layout.toMetadata());
        } catch (IllegalArgumentException e) {
            throw CommandException.badInput(
                    "The names of the columns are too long to keep with the table. " + e.getMessage());
        }
    }

    private Table<?, ?> createAnew(Store store, TableOptions options) {
        return LocalStore.replaceTable(store, name, Codecs.STRING, Codecs.BYTES, options);
    }

    private void conform(InputFile file, Table<?, ?> table) {
        Layout layout = Layout.fromMetadata(table.options().metadata());
        if (layout == null) {
            throw CommandException.badInput(
                    "Table %s was not loaded from a file, so it has no columns. Load into another --table."
                            .formatted(Text.quote(name)));
        }
        checkSame("--index", index, table.options().index());
        checkSame("--partitions", partitions, table.options().partitions());
        file.conformTo(layout, name);
    }

    private void checkSame(String option, @Nullable Object given, Object own) {
        if (given != null && !given.equals(own)) {
            throw CommandException.badInput(
                    "Table %s was made with %s %s. Leave the option out, or load into another --table."
                            .formatted(Text.quote(name), option, own.toString().toLowerCase(Locale.ROOT)));
        }
    }

    private void undoCreation(Store store, @Nullable TableOptions former, RuntimeException failure) {
        try {
            if (former == null) {
                store.dropTable(name);
            } else {
                createAnew(store, former);
            }
        } catch (ShardleafException e) {
            failure.addSuppressed(e);
        }
    }
}
