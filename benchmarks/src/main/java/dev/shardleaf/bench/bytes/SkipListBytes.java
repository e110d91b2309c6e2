package dev.shardleaf.bench.bytes;

import java.util.Arrays;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The JDK's ordered concurrent map. It keeps the key that it is given, and a read returns its own arrays, with no copy. */
public class SkipListBytes implements ByteStore {
    private final NavigableMap<byte[], byte[]> map = new ConcurrentSkipListMap<>(Arrays::compareUnsigned);

    @Override
    public void put(byte[] key, byte[] value) {
        map.put(key, value.clone());
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        return map.get(key);
    }

    @Override
    public void scan(byte @Nullable [] from, int rows, BiConsumer<byte[], byte[]> visitor) {
        Iterator<Map.Entry<byte[], byte[]>> entries =
                (from == null ? map : map.tailMap(from, true)).entrySet().iterator();
        for (int row = 0; row < rows && entries.hasNext(); row++) {
            Map.Entry<byte[], byte[]> entry = entries.next();
            visitor.accept(entry.getKey(), entry.getValue());
        }
    }
}
