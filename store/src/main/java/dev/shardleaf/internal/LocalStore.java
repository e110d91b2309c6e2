package dev.shardleaf.internal;

import dev.shardleaf.Codec;
import dev.shardleaf.PageMap;
import dev.shardleaf.Snapshot;
import dev.shardleaf.Store;
import dev.shardleaf.StoreStats;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.TableStats;
import dev.shardleaf.Transaction;
import dev.shardleaf.durability.internal.DiskUse;
import dev.shardleaf.internal.catalog.Catalog;
import dev.shardleaf.internal.catalog.Redefinition;
import dev.shardleaf.internal.definition.Shapes;
import dev.shardleaf.internal.definition.TableDefinition;
import dev.shardleaf.internal.durable.DirectorySettings;
import dev.shardleaf.internal.durable.DurableCatalog;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.stats.PageSurvey;
import dev.shardleaf.internal.stats.StoreFigures;
import dev.shardleaf.internal.stats.TableFigures;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A {@link Store}: gives the catalog's tables their codecs. */
public final class LocalStore implements Store {
    private final Catalog catalog;
    private final @Nullable DurableCatalog directory;

    /** Creates a store in memory alone. */
    public LocalStore(long maxBytes, int pageBytes) {
        this.catalog = new Catalog(maxBytes, pageBytes);
        this.directory = null;
    }

    public LocalStore(DurableCatalog directory) {
        this.catalog = directory.catalog();
        this.directory = directory;
    }

    /** Returns a store's tables as bytes. */
    public static Catalog catalogOf(Store store) {
        return ((LocalStore) Objects.requireNonNull(store, "store")).catalog;
    }

    @Override
    public <K, V> Table<K, V> table(String name, Codec<K> keyCodec, Codec<V> valueCodec) {
        RawTable table = catalog.findOrCreate(define(name, keyCodec, valueCodec, TableOptions.defaults()));
        return open(table, keyCodec, valueCodec, table.definition().options());
    }

    @Override
    public <K, V> Table<K, V> table(String name, Codec<K> keyCodec, Codec<V> valueCodec, TableOptions options) {
        return open(catalog.findOrCreate(define(name, keyCodec, valueCodec, options)), keyCodec, valueCodec, options);
    }

    /** Drops a table and creates it anew, as one change. */
    public static <K, V> Table<K, V> replaceTable(
            Store store, String name, Codec<K> keyCodec, Codec<V> valueCodec, TableOptions options) {
        catalogOf(store).replace(define(name, keyCodec, valueCodec, options));
        return store.table(name, keyCodec, valueCodec, options);
    }

    @Override
    public Set<String> tableNames() {
        return catalog.names();
    }

    @Override
    public boolean dropTable(String name) {
        return catalog.drop(Objects.requireNonNull(name, "name"));
    }

    @Override
    public Snapshot snapshot() {
        return new TypedSnapshot(catalog);
    }

    @Override
    public Transaction begin() {
        return new TypedTransaction(catalog);
    }

    @Override
    public <T extends @Nullable Object> T transactAndGet(Function<? super Transaction, ? extends T> work) {
        return TypedTransaction.run(catalog, work);
    }

    @Override
    public StoreStats stats() {
        catalog.pool().readGate().checkNotClosed();
        return StoreFigures.of(catalog, directory == null ? DiskUse.NONE : directory.use());
    }

    @Override
    public Optional<TableStats> tableStats(String name) {
        return Optional.ofNullable(catalog.find(Objects.requireNonNull(name, "name")))
                .map(TableFigures::of);
    }

    @Override
    public PageMap pageMap(int maxRegions) {
        return PageSurvey.of(catalog.pool(), maxRegions);
    }

    @Override
    public void removeExpired() {
        catalog.room().expirer().removeAll();
    }

    @Override
    public void compact() {
        catalog.room().compactAll();
    }

    @Override
    public void verify() {
        catalog.verify();
        if (directory != null) {
            directory.verifyFiles();
        }
    }

    @Override
    public void sync() {
        catalog.pool().readGate().checkNotClosed();
        catalog.journal().sync();
    }

    @Override
    public void checkpoint() {
        catalog.pool().readGate().checkNotClosed();
        if (directory != null) {
            directory.checkpoint();
        }
    }

    @Override
    public void backup(Path target) {
        Path checked = DirectorySettings.checkLocal(Objects.requireNonNull(target, "target"));
        if (directory == null) {
            throw new IllegalStateException("The store has no directory to back up. Open it with one.");
        }
        directory.backup(checked);
    }

    @Override
    public void close() {
        if (directory != null) {
            directory.close();
        } else {
            catalog.close();
        }
    }

    private static <K, V> Table<K, V> open(
            RawTable table, Codec<K> keyCodec, Codec<V> valueCodec, TableOptions options) {
        TableDefinition wanted = define(table.name(), keyCodec, valueCodec, options);
        table.definition().checkMatches(wanted);
        table.supplyPartitioner(options.partitioner());
        if (Shapes.grows(table.definition().valueCodec(), wanted.valueCodec())) {
            Redefinition.apply(table, current -> current.grownTo(wanted));
        }
        table.definition().checkCodecs(wanted); // The record may have grown in another way meanwhile.
        Codec<V> forValues =
                ShapedCodec.forValues(valueCodec, () -> table.definition().valueCodec());
        return new TypedTable<>(new Schema<>(table, keyCodec, forValues));
    }

    private static TableDefinition define(String name, Codec<?> keyCodec, Codec<?> valueCodec, TableOptions options) {
        return new TableDefinition(
                Objects.requireNonNull(name, "name"),
                Objects.requireNonNull(options, "options"),
                BuiltInCodec.nameOf(Objects.requireNonNull(keyCodec, "keyCodec")),
                BuiltInCodec.nameOf(Objects.requireNonNull(valueCodec, "valueCodec")));
    }
}
