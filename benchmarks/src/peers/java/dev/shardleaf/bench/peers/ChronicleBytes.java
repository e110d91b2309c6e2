package dev.shardleaf.bench.peers;

import dev.shardleaf.bench.bytes.ByteStore;
import net.openhft.chronicle.map.ChronicleMap;
import org.jspecify.annotations.Nullable;

/** Chronicle Map in memory, told the number and size of its entries. */
public final class ChronicleBytes implements ByteStore {
    private final ChronicleMap<byte[], byte[]> map;

    public ChronicleBytes(Shape shape) {
        map = ChronicleMap.of(byte[].class, byte[].class)
                .averageKeySize(shape.meanKeyBytes())
                .constantValueSizeBySample(new byte[shape.valueBytes()])
                .entries(shape.entries())
                .maxBloatFactor(2)
                .putReturnsNull(true)
                .checksumEntries(false)
                .create();
    }

    @Override
    public void put(byte[] key, byte[] value) {
        map.put(key, value);
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        return map.get(key);
    }
}
