package dev.shardleaf.rebalance.wire;

import dev.shardleaf.IndexKind;
import dev.shardleaf.Partitioner;
import dev.shardleaf.TableOptions;
import dev.shardleaf.internal.raw.BuiltInPartitioner;
import dev.shardleaf.internal.raw.TableDefinition;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A table's definition as it travels: names and values, so that a later version can add its own. */
public final class TableProperties {
    private static final String PARTITIONS = "partition count";
    private static final String INDEX = "index";
    private static final String PARTITIONER = "partitioner";
    private static final String KEY_CODEC = "key codec";
    private static final String VALUE_CODEC = "value codec";
    private static final String START_OWNING = "start owning";
    private static final String METADATA = "metadata";

    private TableProperties() {}

    public static Map<String, String> of(TableDefinition table) {
        Map<String, String> properties = new LinkedHashMap<>();
        properties.put(PARTITIONS, Integer.toString(table.options().partitions()));
        properties.put(INDEX, table.options().index().name());
        properties.put(PARTITIONER, table.options().partitioner().name());
        properties.put(KEY_CODEC, table.keyCodec());
        properties.put(VALUE_CODEC, table.valueCodec());
        properties.put(START_OWNING, Boolean.toString(table.options().startOwning()));
        if (!table.options().metadata().isEmpty()) {
            properties.put(METADATA, table.options().metadata());
        }
        return properties;
    }

    /** Defines a table that this store lacks. */
    public static TableDefinition define(String name, Map<String, String> supplied) {
        Partitioner partitioner = BuiltInPartitioner.named(get(supplied, PARTITIONER));
        if (partitioner == null) {
            throw WireException.violation(
                    "table '%s' has the partitioner '%s' there; create it here with that partitioner first"
                            .formatted(name, get(supplied, PARTITIONER)));
        }
        try {
            TableOptions options = TableOptions.defaults()
                    .partitions(Integer.parseInt(get(supplied, PARTITIONS)))
                    .index(IndexKind.valueOf(get(supplied, INDEX)))
                    .partitioner(partitioner)
                    .metadata(supplied.getOrDefault(METADATA, ""))
                    .startOwning(Boolean.parseBoolean(get(supplied, START_OWNING)));
            return new TableDefinition(name, options, get(supplied, KEY_CODEC), get(supplied, VALUE_CODEC));
        } catch (IllegalArgumentException e) {
            throw WireException.violation("table '" + name + "' cannot be created here: " + e.getMessage());
        }
    }

    /** Throws, naming both sides, unless the local table can hold the supplier's rows. */
    public static void checkMatch(TableDefinition local, Map<String, String> supplied) {
        Map<String, String> own = of(local);
        for (String property : List.of(PARTITIONS, INDEX, PARTITIONER, KEY_CODEC, VALUE_CODEC)) {
            String here = get(own, property);
            String there = get(supplied, property);
            boolean userCodec = here.equals(TableDefinition.USER_CODEC) || there.equals(TableDefinition.USER_CODEC);
            if (!here.equals(there) && !(userCodec && (property.equals(KEY_CODEC) || property.equals(VALUE_CODEC)))) {
                throw WireException.violation("table '%s' has the %s %s there and %s here; create both alike"
                        .formatted(local.name(), property, there, here));
            }
        }
        if (own.containsKey(METADATA)
                && supplied.containsKey(METADATA)
                && !get(own, METADATA).equals(supplied.get(METADATA))) {
            throw WireException.violation(
                    "table '%s' has other metadata there than here; create both alike".formatted(local.name()));
        }
    }

    private static String get(Map<String, String> properties, String name) {
        String value = properties.get(name);
        if (value == null) {
            throw WireException.violation("a table's description lacks its " + name);
        }
        return value;
    }
}
