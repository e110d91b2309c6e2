package dev.shardleaf.bench.peers;

import dev.shardleaf.bench.bulk.BulkStore;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.lmdbjava.Cursor;
import org.lmdbjava.DbiFlags;
import org.lmdbjava.PutFlags;

/** {@link Lmdb} with native integer keys. A batch of a thousand is one transaction, and sorted rows are appended. */
public final class LmdbStore implements BulkStore {
    private final ByteBuffer keyBuffer = ByteBuffer.allocateDirect(Long.BYTES).order(ByteOrder.nativeOrder());
    private final ByteBuffer valueBuffer = ByteBuffer.allocateDirect(VALUE_BYTES);
    private final byte[] found = new byte[VALUE_BYTES];
    private final Lmdb lmdb;

    public LmdbStore(Path directory) {
        lmdb = new Lmdb(directory, DbiFlags.MDB_CREATE, DbiFlags.MDB_INTEGERKEY);
    }

    @Override
    public void put(long key, byte[] value) {
        lmdb.put(keyBuffer.putLong(0, key), valueBuffer.put(0, value));
    }

    @Override
    public byte @Nullable [] get(long key) {
        ByteBuffer value = lmdb.get(keyBuffer.putLong(0, key));
        if (value == null) {
            return null;
        }
        value.get(0, found);
        return found;
    }

    @Override
    public void appendAll(long[] keys, byte[][] values) {
        try (Cursor<ByteBuffer> cursor = lmdb.openCursor()) {
            for (int i = 0; i < keys.length; i++) {
                cursor.put(keyBuffer.putLong(0, keys[i]), valueBuffer.put(0, values[i]), PutFlags.MDB_APPEND);
            }
        }
    }

    @Override
    public void scan(Visitor visitor) {
        try (Cursor<ByteBuffer> cursor = lmdb.openCursor()) {
            while (cursor.next()) {
                cursor.val().get(0, found);
                visitor.visit(cursor.key().order(ByteOrder.nativeOrder()).getLong(0), found);
            }
        }
    }

    @Override
    public void settle() {
        lmdb.commit();
    }
}
