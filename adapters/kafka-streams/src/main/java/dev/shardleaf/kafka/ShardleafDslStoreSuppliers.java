package dev.shardleaf.kafka;

import java.util.Map;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers;
import org.apache.kafka.streams.state.DslKeyValueParams;
import org.apache.kafka.streams.state.DslSessionParams;
import org.apache.kafka.streams.state.DslStoreSuppliers;
import org.apache.kafka.streams.state.DslWindowParams;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.SessionBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Gives the DSL persistent Shardleaf stores for keys and values, and RocksDB for windows and sessions. Kafka creates it,
 * from the settings of {@link ShardleafStores#dslConfig()}.
 */
public final class ShardleafDslStoreSuppliers implements DslStoreSuppliers {
    /** Holds the object itself, since Kafka makes several of this class and they must share one cap. */
    static final String STORES_CONFIG = "shardleaf.stores";

    private @Nullable ShardleafStores stores;

    /** For Kafka, which then calls {@link #configure}. */
    public ShardleafDslStoreSuppliers() {}

    @Override
    public void configure(Map<String, ?> configs) {
        stores = configs.get(STORES_CONFIG) instanceof ShardleafStores given ? given : null;
    }

    @Override
    public KeyValueBytesStoreSupplier keyValueStore(DslKeyValueParams params) {
        if (stores == null) {
            throw new ConfigException(
                    ("Store '%s' has no memory cap, because the setting '%s' holds no ShardleafStores. "
                                    + "Add ShardleafStores.withMaxMemory(bytes).dslConfig() to the application's settings.")
                            .formatted(params.name(), STORES_CONFIG));
        }
        return switch (params.dslStoreFormat()) {
            case PLAIN -> stores.persistentKeyValueStore(params.name());
            case TIMESTAMPED -> stores.persistentTimestampedKeyValueStore(params.name());
            case HEADERS -> stores.persistentTimestampedKeyValueStoreWithHeaders(params.name());
        };
    }

    @Override
    public WindowBytesStoreSupplier windowStore(DslWindowParams params) {
        return BuiltInDslStoreSuppliers.ROCKS_DB.windowStore(params);
    }

    @Override
    public SessionBytesStoreSupplier sessionStore(DslSessionParams params) {
        return BuiltInDslStoreSuppliers.ROCKS_DB.sessionStore(params);
    }
}
