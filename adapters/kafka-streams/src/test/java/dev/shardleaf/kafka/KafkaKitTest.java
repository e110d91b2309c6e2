package dev.shardleaf.kafka;

import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.internals.AbstractKeyValueStoreTest;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Nested;

/** Kafka's own tests of a key-value store, unchanged. */
class KafkaKitTest {
    @Nested
    class Persistent extends Kit {
        @Override
        KeyValueBytesStoreSupplier supplier(ShardleafStores stores) {
            return stores.persistentKeyValueStore("my-store");
        }
    }

    @Nested
    class InMemory extends Kit {
        @Override
        KeyValueBytesStoreSupplier supplier(ShardleafStores stores) {
            return stores.inMemoryKeyValueStore("my-store");
        }
    }

    abstract static class Kit extends AbstractKeyValueStoreTest {
        private final ShardleafStores stores = ShardleafStores.withMaxMemory(1 << 20);

        abstract KeyValueBytesStoreSupplier supplier(ShardleafStores stores);

        @Override
        @SuppressWarnings("unchecked") // The kit gives its context the serdes of the types that it asks for.
        protected <K, V> KeyValueStore<K, V> createKeyValueStore(StateStoreContext context) {
            var created = (KeyValueStore<K, V>)
                    Stores.keyValueStoreBuilder(supplier(stores), context.keySerde(), context.valueSerde())
                            .build();
            created.init(context, created);
            return created;
        }

        @AfterEach
        void verify() {
            stores.verify();
        }
    }
}
