package dev.shardleaf.internal;

import dev.shardleaf.Codec;
import dev.shardleaf.Store;
import dev.shardleaf.StoreStats;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.internal.raw.Catalog;
import dev.shardleaf.internal.raw.RawTable;
import dev.shardleaf.internal.raw.TableDefinition;
import java.util.Objects;
import java.util.Set;

/** A {@link Store}: gives the catalog's tables their codecs. */
public final class LocalStore implements Store {
    private final Catalog catalog;

    public LocalStore(long maxBytes, int pageBytes) {
        this.catalog = new Catalog(maxBytes, pageBytes);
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

    @Override
    public Set<String> tableNames() {
        return catalog.names();
    }

    @Override
    public boolean dropTable(String name) {
        return catalog.drop(Objects.requireNonNull(name, "name"));
    }

    @Override
    public StoreStats stats() {
        return new MemoryFigures(catalog.pool().usedBytes(), catalog.pool().reservedBytes());
    }

    @Override
    public void compact() {
        catalog.compact();
    }

    @Override
    public void verify() {
        catalog.verify();
    }

    @Override
    public void close() {
        catalog.close();
    }

    private static <K, V> Table<K, V> open(
            RawTable table, Codec<K> keyCodec, Codec<V> valueCodec, TableOptions options) {
        table.definition().checkMatches(define(table.name(), keyCodec, valueCodec, options));
        return new TypedTable<>(new Schema<>(table, keyCodec, valueCodec));
    }

    private static TableDefinition define(String name, Codec<?> keyCodec, Codec<?> valueCodec, TableOptions options) {
        return new TableDefinition(
                Objects.requireNonNull(name, "name"),
                Objects.requireNonNull(options, "options"),
                BuiltInCodec.nameOf(Objects.requireNonNull(keyCodec, "keyCodec")),
                BuiltInCodec.nameOf(Objects.requireNonNull(valueCodec, "valueCodec")));
    }
}
