package dev.shardleaf.bench.peers.kafka;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.internals.RecordBatchingStateRestoreCallback;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.internals.InMemoryKeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.internals.InMemoryKeyValueStore;
import org.jspecify.annotations.Nullable;

/** Forgets all that it is given. What a run then takes is the cost of the host and of the benchmark: no store can be faster. */
final class NothingStore extends InMemoryKeyValueStore {
    private boolean open;

    private NothingStore(String name) {
        super(name);
    }

    static KeyValueBytesStoreSupplier supplier(String name) {
        return new InMemoryKeyValueBytesStoreSupplier(name) {
            @Override
            public KeyValueStore<Bytes, byte[]> get() {
                return new NothingStore(name);
            }
        };
    }

    @Override
    public void init(StateStoreContext context, StateStore root) {
        context.register(root, (RecordBatchingStateRestoreCallback) records -> {});
        open = true;
    }

    @Override
    public synchronized boolean isOpen() {
        return open;
    }

    @Override
    public byte @Nullable [] get(Bytes key) {
        return null;
    }

    @Override
    @SuppressWarnings("UnsynchronizedOverridesSynchronized") // There is nothing to guard.
    public void put(Bytes key, byte[] value) {}
}
