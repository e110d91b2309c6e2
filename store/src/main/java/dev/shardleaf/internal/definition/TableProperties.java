package dev.shardleaf.internal.definition;

import dev.shardleaf.IndexKind;
import dev.shardleaf.Partitioner;
import dev.shardleaf.TableOptions;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;

/**
 * A table's definition as it travels and as it is stored: names and values, so that a later version can add its own. A
 * property that is added must have a default, which its absence means.
 */
public final class TableProperties {
    public static final String PARTITIONS = "partition count";
    public static final String INDEX = "index";
    public static final String PARTITIONER = "partitioner";
    public static final String KEY_CODEC = "key codec";
    public static final String VALUE_CODEC = "value codec";
    public static final String METADATA = "metadata";
    private static final String FILL_FACTOR = "fill factor";
    private static final String EVICT_WHEN_FULL = "evict when full";
    private static final String TIME_TO_LIVE = "time to live";
    private static final String EXPIRE_AFTER_ACCESS = "expire after access";
    private static final String MAX_MEMORY = "max memory";
    private static final String CHANGED_AT = "changed at";
    private static final String START_OWNING = "start owning";

    private TableProperties() {}

    public static Map<String, String> of(TableDefinition table) {
        Map<String, String> properties = new LinkedHashMap<>();
        properties.put(PARTITIONS, Integer.toString(table.options().partitions()));
        properties.put(INDEX, table.options().index().name());
        properties.put(PARTITIONER, table.options().partitioner().name());
        properties.put(KEY_CODEC, table.keyCodec());
        properties.put(VALUE_CODEC, table.valueCodec());
        properties.put(START_OWNING, Boolean.toString(table.options().startOwning()));
        if (table.options().fillFactor() < 1) {
            properties.put(FILL_FACTOR, Double.toString(table.options().fillFactor()));
        }
        if (!table.options().metadata().isEmpty()) {
            properties.put(METADATA, table.options().metadata());
        }
        if (table.options().evictWhenFull()) {
            properties.put(EVICT_WHEN_FULL, "true");
        }
        table.options().timeToLive().ifPresent(time -> properties.put(TIME_TO_LIVE, Long.toString(time.toMillis())));
        table.options()
                .expireAfterAccess()
                .ifPresent(time -> properties.put(EXPIRE_AFTER_ACCESS, Long.toString(time.toMillis())));
        table.options().maxMemory().ifPresent(bytes -> properties.put(MAX_MEMORY, Long.toString(bytes)));
        if (table.changedAt() != 0) {
            properties.put(CHANGED_AT, Long.toString(table.changedAt()));
        }
        return properties;
    }

    /**
     * Reads a definition back.
     *
     * @param userPartitioner answers the name of a partitioner that is not built in
     * @throws IllegalArgumentException if a property is missing or out of range
     */
    public static TableDefinition define(
            String name, Map<String, String> properties, Function<String, Partitioner> userPartitioner) {
        Partitioner builtIn = BuiltInPartitioner.named(get(properties, PARTITIONER));
        TableOptions options = TableOptions.defaults()
                .partitions(Integer.parseInt(get(properties, PARTITIONS)))
                .index(IndexKind.valueOf(get(properties, INDEX)))
                .partitioner(builtIn != null ? builtIn : userPartitioner.apply(get(properties, PARTITIONER)))
                .fillFactor(Double.parseDouble(properties.getOrDefault(FILL_FACTOR, "1")))
                .evictWhenFull(Boolean.parseBoolean(properties.get(EVICT_WHEN_FULL)))
                .metadata(properties.getOrDefault(METADATA, ""))
                .startOwning(Boolean.parseBoolean(get(properties, START_OWNING)));
        if (properties.containsKey(TIME_TO_LIVE)) {
            options = options.timeToLive(Duration.ofMillis(Long.parseLong(get(properties, TIME_TO_LIVE))));
        }
        if (properties.containsKey(EXPIRE_AFTER_ACCESS)) {
            options =
                    options.expireAfterAccess(Duration.ofMillis(Long.parseLong(get(properties, EXPIRE_AFTER_ACCESS))));
        }
        if (properties.containsKey(MAX_MEMORY)) {
            options = options.maxMemory(Long.parseLong(get(properties, MAX_MEMORY)));
        }
        return new TableDefinition(
                name,
                options,
                get(properties, KEY_CODEC),
                get(properties, VALUE_CODEC),
                Long.parseLong(properties.getOrDefault(CHANGED_AT, "0")));
    }

    private static String get(Map<String, String> properties, String name) {
        String value = properties.get(name);
        if (value == null) {
            throw new IllegalArgumentException("its description lacks its " + name);
        }
        return value;
    }
}
