package dev.shardleaf.bench.peers;

import dev.shardleaf.bench.bulk.BulkStore;
import dev.shardleaf.bench.hash.HashStore;
import net.openhft.chronicle.map.ChronicleMap;
import org.jspecify.annotations.Nullable;

/** Chronicle Map in memory, told the exact number and size of its entries. Reads reuse one array, and puts return nothing. */
public final class ChronicleStore implements HashStore, BulkStore {
    private final ChronicleMap<Long, byte[]> map;
    private final byte[] value = new byte[VALUE_BYTES];

    public ChronicleStore(int entries) {
        map = ChronicleMap.of(Long.class, byte[].class)
                .constantValueSizeBySample(value)
                .entries(entries)
                .putReturnsNull(true)
                .checksumEntries(false)
                .create();
    }

    @Override
    public void put(long key, byte[] bytes) {
        map.put(key, bytes);
    }

    @Override
    public byte @Nullable [] get(long key) {
        return map.getUsing(key, value);
    }

    @Override
    public long usedBytes() {
        return map.offHeapMemoryUsed();
    }

    @Override
    public void scan(Visitor visitor) {
        map.forEachEntry(entry -> visitor.visit(entry.key().get(), entry.value().getUsing(value)));
    }
}
