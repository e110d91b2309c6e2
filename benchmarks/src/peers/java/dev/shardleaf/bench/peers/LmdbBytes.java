package dev.shardleaf.bench.peers;

import dev.shardleaf.bench.bytes.ByteStore;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.lmdbjava.Cursor;
import org.lmdbjava.DbiFlags;
import org.lmdbjava.GetOp;
import org.lmdbjava.PutFlags;

/** {@link Lmdb}, with its faster native integer keys where all keys have 8 bytes. Their order is the same. */
public final class LmdbBytes implements ByteStore {
    private final ByteBuffer keyBuffer;
    private final ByteBuffer valueBuffer;
    private final Lmdb lmdb;
    private final boolean integerKeys;

    public LmdbBytes(Shape shape) {
        integerKeys = shape.keysHaveOneLength() && shape.meanKeyBytes() == Long.BYTES;
        lmdb = integerKeys
                ? new Lmdb(shape.directory(), DbiFlags.MDB_CREATE, DbiFlags.MDB_INTEGERKEY)
                : new Lmdb(shape.directory(), DbiFlags.MDB_CREATE);
        keyBuffer = ByteBuffer.allocateDirect(lmdb.env.getMaxKeySize()).order(ByteOrder.nativeOrder());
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
    public void scan(byte @Nullable [] from, int rows, BiConsumer<byte[], byte[]> visitor) {
        try (Cursor<ByteBuffer> cursor = lmdb.openCursor()) {
            boolean found = from == null ? cursor.first() : cursor.get(direct(from), GetOp.MDB_SET_RANGE);
            for (int row = 0; found; found = ++row < rows && cursor.next()) {
                visitor.accept(copyKey(cursor.key()), copy(cursor.val()));
            }
        }
    }

    @Override
    public void appendAll(byte[][] keys, byte[][] values) {
        try (Cursor<ByteBuffer> cursor = lmdb.openCursor()) {
            for (int i = 0; i < keys.length; i++) {
                cursor.put(direct(keys[i]), valueBuffer.put(0, values[i]), PutFlags.MDB_APPEND);
            }
        }
    }

    @Override
    public void commit() {
        lmdb.commit();
    }

    private ByteBuffer direct(byte[] key) {
        keyBuffer.clear();
        return (integerKeys ? keyBuffer.putLong(ByteBuffer.wrap(key).getLong(0)) : keyBuffer.put(key)).flip();
    }

    private byte[] copyKey(ByteBuffer key) {
        if (!integerKeys) {
            return copy(key);
        }
        return ByteBuffer.allocate(Long.BYTES)
                .putLong(key.order(ByteOrder.nativeOrder()).getLong(0))
                .array();
    }

    private static byte[] copy(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(0, bytes);
        return bytes;
    }
}
