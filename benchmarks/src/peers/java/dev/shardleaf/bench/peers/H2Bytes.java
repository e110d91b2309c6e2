package dev.shardleaf.bench.peers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.shardleaf.bench.bytes.ByteStore;
import java.util.function.BiConsumer;
import org.h2.mvstore.Cursor;
import org.h2.mvstore.MVMap;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.OffHeapStore;
import org.h2.mvstore.type.ByteArrayDataType;
import org.h2.mvstore.type.StringDataType;
import org.jspecify.annotations.Nullable;

/**
 * H2's MVStore over its off-heap file store, with a page cache that holds the data. It commits only when asked to
 * settle: with random keys, each automatic commit would write most leaves again. A key is a string with a character for
 * each byte, which keeps the order.
 */
public final class H2Bytes implements ByteStore {
    private static final int CACHE_MIB = 2_048;

    private final MVStore store = open();
    private final MVMap<String, byte[]> map = store.openMap(
            "bench",
            new MVMap.Builder<String, byte[]>().keyType(StringDataType.INSTANCE).valueType(ByteArrayDataType.INSTANCE));

    public H2Bytes(Shape unusedShape) {}

    @Override
    public void put(byte[] key, byte[] value) {
        map.put(new String(key, ISO_8859_1), value.clone());
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        byte[] value = map.get(new String(key, ISO_8859_1));
        return value == null ? null : value.clone();
    }

    @Override
    public void scan(byte @Nullable [] from, int rows, BiConsumer<byte[], byte[]> visitor) {
        Cursor<String, byte[]> cursor = map.cursor(from == null ? null : new String(from, ISO_8859_1));
        for (int row = 0; row < rows && cursor.hasNext(); row++) {
            visitor.accept(cursor.next().getBytes(ISO_8859_1), cursor.getValue().clone());
        }
    }

    @Override
    public void settle() {
        store.commit();
    }

    private static MVStore open() {
        var files = new OffHeapStore();
        MVStore store = new MVStore.Builder()
                .fileStore(files)
                .autoCommitDisabled()
                .autoCommitBufferSize(0)
                .open();
        files.setCacheSize(CACHE_MIB);
        return store;
    }
}
