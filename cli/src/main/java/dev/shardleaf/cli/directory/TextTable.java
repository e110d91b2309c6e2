package dev.shardleaf.cli.directory;

import static java.util.Objects.requireNonNull;

import dev.shardleaf.Cursor;
import dev.shardleaf.Partition;
import dev.shardleaf.PartitionState;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.TableStats;
import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.console.Text;
import dev.shardleaf.cli.data.KeyValue;
import dev.shardleaf.cli.data.Layout;
import dev.shardleaf.cli.data.Tables;
import dev.shardleaf.internal.LocalStore;
import dev.shardleaf.internal.definition.TableDefinition;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Any table, as columns of text. One that was loaded from a file has that file's columns. Any other has a key and a
 * value, each as its built-in codec reads it, or else in hexadecimal.
 */
final class TextTable {
    private static final Layout KEY_AND_VALUE = Layout.keyAndValue(Layout.KeyType.TEXT);

    private final Table<byte[], byte[]> table;
    private final @Nullable Layout fileLayout;
    private final Notation keys;
    private final Notation values;

    TextTable(Store store, String name) {
        table = Tables.openAsBytes(store, name);
        TableDefinition definition =
                requireNonNull(LocalStore.catalogOf(store).find(name)).definition();
        fileLayout = Layout.fromMetadata(table.options().metadata());
        keys = Notation.of(definition.keyCodec());
        values = Notation.of(definition.valueCodec());
    }

    /** Opens the table of this name. Without one, that is the store's only table, or else the default one. */
    static TextTable choose(Store store, @Nullable String name) {
        Set<String> names = store.tableNames();
        String chosen =
                name != null ? name : names.size() == 1 ? names.iterator().next() : Tables.DEFAULT_NAME;
        if (names.isEmpty()) {
            throw CommandException.badInput("The store has no tables. Load or pull one first.");
        }
        if (!names.contains(chosen)) {
            String fault = name == null ? "several tables" : "no table " + Text.quote(name);
            throw CommandException.badInput(
                    "The store has %s. Give --table with one of %s.".formatted(fault, Text.quoteAll(names)));
        }
        return new TextTable(store, chosen);
    }

    static List<TextTable> all(Store store) {
        return store.tableNames().stream()
                .map(name -> new TextTable(store, name))
                .toList();
    }

    TableOptions options() {
        return table.options();
    }

    String name() {
        return table.name();
    }

    long size() {
        return table.size();
    }

    TableStats stats() {
        return table.stats();
    }

    Layout layout() {
        return fileLayout != null ? fileLayout : KEY_AND_VALUE;
    }

    /** Counts the partitions in each state that some have. */
    Map<PartitionState, Integer> states() {
        Map<PartitionState, Integer> counts = new EnumMap<>(stats().partitions());
        counts.values().removeIf(count -> count == 0);
        return counts;
    }

    /** Returns whether any of these partitions has rows. None stands for all. */
    boolean hasRowsIn(List<Integer> numbers) {
        return numbers.isEmpty()
                ? size() > 0
                : numbers.stream()
                        .anyMatch(number -> number < table.options().partitions()
                                && table.partition(number).size() > 0);
    }

    /** Returns a hash of the rows that are here, whatever their order and partitions. */
    long digest() {
        return partitions()
                .filter(partition -> partition.size() > 0)
                .mapToLong(Partition::digest)
                .sum();
    }

    /** Returns the key's row in the {@link #layout()}, or null. */
    @Nullable
    KeyValue get(String key) {
        byte[] encoded = keys.parse(key);
        byte[] value = encoded.length > table.maxKeyBytes() ? null : table.get(encoded);
        return value == null ? null : asText(encoded, value);
    }

    /** Passes on each row, in the {@link #layout()}. */
    void forEach(Consumer<KeyValue> consumer) {
        try (Cursor<byte[], byte[]> cursor = table.scan()) {
            while (cursor.next()) {
                consumer.accept(asText(cursor.key(), cursor.value()));
            }
        }
    }

    private Stream<Partition<byte[], byte[]>> partitions() {
        return IntStream.range(0, table.options().partitions()).mapToObj(table::partition);
    }

    private KeyValue asText(byte[] key, byte[] value) {
        return fileLayout != null ? new KeyValue(key, value) : new KeyValue(keys.format(key), values.format(value));
    }
}
