package dev.shardleaf.bench.peers;

import dev.shardleaf.bench.embedded.KeyValueStore;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.lmdbjava.ByteBufferProxy;
import org.lmdbjava.Dbi;
import org.lmdbjava.DbiFlags;
import org.lmdbjava.Env;
import org.lmdbjava.EnvFlags;
import org.lmdbjava.Txn;

/**
 * LMDB with a writable map, no sync and native integer keys. The load is one transaction, so no page is copied on write.
 * Later puts commit by the thousand, so their copies reuse pages. Each was the faster way for its phase.
 */
public final class LmdbStore implements KeyValueStore {
    private static final int PUTS_PER_TRANSACTION = 1_000;

    private final ByteBuffer keyBuffer = ByteBuffer.allocateDirect(Long.BYTES).order(ByteOrder.nativeOrder());
    private final ByteBuffer valueBuffer = ByteBuffer.allocateDirect(VALUE_BYTES);
    private final byte[] found = new byte[VALUE_BYTES];
    private final Env<ByteBuffer> env;
    private final Dbi<ByteBuffer> database;
    private Txn<ByteBuffer> transaction;
    private boolean loaded;
    private int uncommitted;

    public LmdbStore(Path directory) {
        System.setProperty(Env.DISABLE_CHECKS_PROP, "true");
        env = Env.create(ByteBufferProxy.PROXY_OPTIMAL)
                .setMapSize(16L << 30)
                .open(directory.toFile(), EnvFlags.MDB_WRITEMAP, EnvFlags.MDB_NOSYNC, EnvFlags.MDB_NOMETASYNC);
        database = env.openDbi("bench", DbiFlags.MDB_CREATE, DbiFlags.MDB_INTEGERKEY);
        transaction = env.txnWrite();
    }

    @Override
    public void put(long key, byte[] value) {
        database.put(transaction, keyBuffer.putLong(0, key), valueBuffer.put(0, value));
        if (loaded && ++uncommitted == PUTS_PER_TRANSACTION) {
            settle();
        }
    }

    @Override
    public byte @Nullable [] get(long key) {
        ByteBuffer value = database.get(transaction, keyBuffer.putLong(0, key));
        if (value == null) {
            return null;
        }
        value.get(0, found);
        return found;
    }

    @Override
    public void settle() {
        transaction.commit();
        transaction.close();
        transaction = env.txnWrite();
        loaded = true;
        uncommitted = 0;
    }
}
