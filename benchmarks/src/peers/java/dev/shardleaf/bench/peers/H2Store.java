package dev.shardleaf.bench.peers;

import dev.shardleaf.bench.bulk.BulkStore;
import java.nio.file.Path;
import org.h2.mvstore.Cursor;
import org.h2.mvstore.MVMap;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.OffHeapStore;
import org.h2.mvstore.type.ByteArrayDataType;
import org.h2.mvstore.type.LongDataType;
import org.jspecify.annotations.Nullable;

/**
 * H2's MVStore over its off-heap file store, with a page cache that holds the data. It commits only when asked to
 * settle: with random keys, each automatic commit would write most leaves again.
 */
public final class H2Store implements BulkStore {
    private static final int CACHE_MIB = 2_048;

    private final MVStore store;
    private final MVMap<Long, byte[]> map;

    public H2Store(Path unusedDirectory) {
        store = open();
        map = store.openMap(
                "bench",
                new MVMap.Builder<Long, byte[]>().keyType(LongDataType.INSTANCE).valueType(ByteArrayDataType.INSTANCE));
    }

    static MVStore open() {
        var files = new OffHeapStore();
        MVStore store = new MVStore.Builder()
                .fileStore(files)
                .autoCommitDisabled()
                .autoCommitBufferSize(0)
                .open();
        files.setCacheSize(CACHE_MIB);
        return store;
    }

    @Override
    public void put(long key, byte[] value) {
        map.put(key, value.clone());
    }

    @Override
    public byte @Nullable [] get(long key) {
        return map.get(key);
    }

    @Override
    public void settle() {
        store.commit();
    }

    @Override
    public void scan(Visitor visitor) {
        for (Cursor<Long, byte[]> cursor = map.cursor(null); cursor.hasNext(); ) {
            visitor.visit(cursor.next(), cursor.getValue());
        }
    }
}
