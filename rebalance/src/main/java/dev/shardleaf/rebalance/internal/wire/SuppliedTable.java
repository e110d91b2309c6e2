package dev.shardleaf.rebalance.internal.wire;

import static dev.shardleaf.internal.definition.TableProperties.INDEX;
import static dev.shardleaf.internal.definition.TableProperties.KEY_CODEC;
import static dev.shardleaf.internal.definition.TableProperties.METADATA;
import static dev.shardleaf.internal.definition.TableProperties.PARTITIONER;
import static dev.shardleaf.internal.definition.TableProperties.PARTITIONS;
import static dev.shardleaf.internal.definition.TableProperties.VALUE_CODEC;

import dev.shardleaf.internal.definition.TableDefinition;
import dev.shardleaf.internal.definition.TableProperties;
import java.util.List;
import java.util.Map;

/** What a demander makes of a supplier's {@link TableProperties}. */
public final class SuppliedTable {
    private SuppliedTable() {}

    /** Defines a table that this store lacks. */
    public static TableDefinition define(String name, Map<String, String> supplied) {
        try {
            return TableProperties.define(name, supplied, partitioner -> {
                throw WireException.violation(
                        "table '%s' has the partitioner '%s' there; create it here with that partitioner first"
                                .formatted(name, partitioner));
            });
        } catch (IllegalArgumentException e) {
            throw WireException.violation("table '" + name + "' cannot be created here: " + e.getMessage());
        }
    }

    /** Throws, naming both sides, unless the local table can hold the supplier's rows. */
    public static void checkMatch(TableDefinition local, Map<String, String> supplied) {
        Map<String, String> own = TableProperties.of(local);
        for (String property : List.of(PARTITIONS, INDEX, PARTITIONER, KEY_CODEC, VALUE_CODEC)) {
            String here = get(own, property);
            String there = get(supplied, property);
            boolean isCodec = property.equals(KEY_CODEC) || property.equals(VALUE_CODEC);
            if (!(isCodec ? TableDefinition.mayRead(here, there) : here.equals(there))) {
                throw WireException.violation("table '%s' has the %s %s there and %s here; create both alike"
                        .formatted(
                                local.name(), property, isCodec ? TableDefinition.describeCodec(there) : there, here));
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
