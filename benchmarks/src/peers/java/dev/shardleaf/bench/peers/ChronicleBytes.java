package dev.shardleaf.bench.peers;

import dev.shardleaf.bench.bytes.ByteStore;
import net.openhft.chronicle.map.ChronicleMap;
import net.openhft.chronicle.map.ChronicleMapBuilder;
import org.jspecify.annotations.Nullable;

/** Chronicle Map in memory, told the number and size of its entries. */
public final class ChronicleBytes implements ByteStore {
    private final ChronicleMap<byte[], byte[]> map;

    public ChronicleBytes(Shape shape) {
        ChronicleMapBuilder<byte[], byte[]> builder = ChronicleMap.of(byte[].class, byte[].class);
        if (shape.keysHaveOneLength()) {
            builder.constantKeySizeBySample(new byte[(int) shape.meanKeyBytes()]);
        } else {
            builder.averageKeySize(shape.meanKeyBytes());
        }
        map = builder.constantValueSizeBySample(new byte[shape.valueBytes()])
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

    @Override
    public long usedBytes() {
        return map.offHeapMemoryUsed();
    }
}
