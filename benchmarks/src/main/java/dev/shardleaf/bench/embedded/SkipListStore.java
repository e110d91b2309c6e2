package dev.shardleaf.bench.embedded;

import dev.shardleaf.bench.bulk.BulkStore;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/** The JDK's ordered concurrent map. A read returns the stored array itself, with no copy. */
public final class SkipListStore implements BulkStore {
    private final Map<Long, byte[]> map = new ConcurrentSkipListMap<>();

    @Override
    public void put(long key, byte[] value) {
        map.put(key, value.clone());
    }

    @Override
    public byte @Nullable [] get(long key) {
        return map.get(key);
    }

    @Override
    public void scan(Visitor visitor) {
        map.forEach(visitor::visit);
    }
}
