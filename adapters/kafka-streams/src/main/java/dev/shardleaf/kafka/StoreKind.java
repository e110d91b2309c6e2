package dev.shardleaf.kafka;

import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.state.HeadersBytesStore;
import org.apache.kafka.streams.state.HeadersBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.TimestampedBytesStore;

/**
 * The kinds of store. They differ only in whether they have files, and in the marker interfaces by which Kafka decides
 * what to put in a value. A log names its kind, so the names are for good.
 */
enum StoreKind {
    IN_MEMORY,
    PLAIN,
    TIMESTAMPED,
    WITH_HEADERS;

    /** A store asks for its memory each time that it is opened. */
    KeyValueBytesStoreSupplier supplier(String name, Function<StateStoreContext, SharedMemory> memory) {
        Objects.requireNonNull(name, "name");
        return switch (this) {
            case IN_MEMORY, PLAIN -> new Named(name, () -> new ShardleafKeyValueStore(name, this, memory));
            case TIMESTAMPED -> new Named(name, () -> new TimestampedStore(name, memory));
            case WITH_HEADERS -> new NamedWithHeaders(name, () -> new StoreWithHeaders(name, memory));
        };
    }

    private static class Named implements KeyValueBytesStoreSupplier {
        private final String name;
        private final Supplier<ShardleafKeyValueStore> maker;

        Named(String name, Supplier<ShardleafKeyValueStore> maker) {
            this.name = name;
            this.maker = maker;
        }

        @Override
        public String name() {
            return name;
        }

        @Override
        public KeyValueStore<Bytes, byte[]> get() {
            return maker.get();
        }

        @Override
        public String metricsScope() {
            return "shardleaf";
        }
    }

    private static final class NamedWithHeaders extends Named implements HeadersBytesStoreSupplier {
        NamedWithHeaders(String name, Supplier<ShardleafKeyValueStore> maker) {
            super(name, maker);
        }
    }

    private static final class TimestampedStore extends ShardleafKeyValueStore implements TimestampedBytesStore {
        TimestampedStore(String name, Function<StateStoreContext, SharedMemory> memory) {
            super(name, TIMESTAMPED, memory);
        }
    }

    private static final class StoreWithHeaders extends ShardleafKeyValueStore implements HeadersBytesStore {
        StoreWithHeaders(String name, Function<StateStoreContext, SharedMemory> memory) {
            super(name, WITH_HEADERS, memory);
        }
    }
}
