package dev.shardleaf.bench.peers;

import dev.shardleaf.bench.bytes.ByteStore;
import java.nio.ByteBuffer;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.lmdbjava.Cursor;
import org.lmdbjava.DbiFlags;
import org.lmdbjava.GetOp;

/** LMDB as {@link LmdbStore} sets it up, with keys of any length. */
public final class LmdbBytes implements ByteStore {
    private final ByteBuffer keyBuffer;
    private final ByteBuffer valueBuffer;
    private final Lmdb lmdb;

    public LmdbBytes(Shape shape) {
        lmdb = new Lmdb(shape.directory(), DbiFlags.MDB_CREATE);
        keyBuffer = ByteBuffer.allocateDirect(lmdb.env.getMaxKeySize());
        valueBuffer = ByteBuffer.allocateDirect(shape.valueBytes());
    }

    @Override
    public void put(byte[] key, byte[] value) {
        lmdb.put(direct(key), valueBuffer.put(0, value));
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        ByteBuffer value = lmdb.get(direct(key));
        return value == null ? null : copy(value);
    }

    @Override
    public void scan(byte[] from, int rows, BiConsumer<byte[], byte[]> visitor) {
        try (Cursor<ByteBuffer> cursor = lmdb.openCursor()) {
            boolean found = cursor.get(direct(from), GetOp.MDB_SET_RANGE);
            for (int row = 0; found; found = ++row < rows && cursor.next()) {
                visitor.accept(copy(cursor.key()), copy(cursor.val()));
            }
        }
    }

    @Override
    public void settle() {
        lmdb.commit();
    }

    private ByteBuffer direct(byte[] key) {
        return keyBuffer.clear().put(key).flip();
    }

    private static byte[] copy(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(0, bytes);
        return bytes;
    }
}
