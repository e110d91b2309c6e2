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

/**
 * Gives the DSL persistent Shardleaf stores for keys and values, and RocksDB for windows and sessions. Kafka creates it,
 * from the settings of {@link ShardleafStores#dslConfig()}. Each store takes the cap of the application that opens it.
 */
public final class ShardleafDslStoreSuppliers implements DslStoreSuppliers {
    /** Holds the object itself, since Kafka makes several of this class and they must share one cap. */
    static final String STORES_CONFIG = "shardleaf.stores";

    private boolean configuredWithoutCap;

    /** For Kafka. */
    public ShardleafDslStoreSuppliers() {}

    /** Only lets a missing cap show early. Kafka does not call it for a builder that has a {@code TopologyConfig}. */
    @Override
    public void configure(Map<String, ?> configs) {
        configuredWithoutCap = !(configs.get(STORES_CONFIG) instanceof ShardleafStores);
    }

    @Override
    public KeyValueBytesStoreSupplier keyValueStore(DslKeyValueParams params) {
        if (configuredWithoutCap) {
            throw noCap(params.name());
        }
        StoreKind kind = switch (params.dslStoreFormat()) {
            case PLAIN -> StoreKind.PLAIN;
            case TIMESTAMPED -> StoreKind.TIMESTAMPED;
            case HEADERS -> StoreKind.WITH_HEADERS;
        };
        return kind.supplier(params.name(), context -> {
            if (context.appConfigs().get(STORES_CONFIG) instanceof ShardleafStores stores) {
                return stores.memory();
            }
            throw noCap(params.name());
        });
    }

    @Override
    public WindowBytesStoreSupplier windowStore(DslWindowParams params) {
        return BuiltInDslStoreSuppliers.ROCKS_DB.windowStore(params);
    }

    @Override
    public SessionBytesStoreSupplier sessionStore(DslSessionParams params) {
        return BuiltInDslStoreSuppliers.ROCKS_DB.sessionStore(params);
    }

    private static ConfigException noCap(String storeName) {
        return new ConfigException(("Store '%s' has no memory cap, because the setting '%s' holds no ShardleafStores. "
                        + "Add ShardleafStores.withMaxMemory(bytes).dslConfig() to the application's settings.")
                .formatted(storeName, STORES_CONFIG));
    }
}
