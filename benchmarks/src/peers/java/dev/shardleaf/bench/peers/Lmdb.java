package dev.shardleaf.bench.peers;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.lmdbjava.ByteBufferProxy;
import org.lmdbjava.Cursor;
import org.lmdbjava.Dbi;
import org.lmdbjava.DbiFlags;
import org.lmdbjava.Env;
import org.lmdbjava.EnvFlags;
import org.lmdbjava.Txn;

/**
 * An LMDB database with a writable map and no sync. Until the first commit all work is one transaction, so no page is
 * copied on write. After it, puts commit by the thousand, so their copies reuse pages.
 */
final class Lmdb {
    private static final int PUTS_PER_TRANSACTION = 1_000;

    final Env<ByteBuffer> env;
    private final Dbi<ByteBuffer> database;
    private Txn<ByteBuffer> transaction;
    private boolean loaded;
    private int uncommitted;

    Lmdb(Path directory, DbiFlags... flags) {
        System.setProperty(Env.DISABLE_CHECKS_PROP, "true");
        env = Env.create(ByteBufferProxy.PROXY_OPTIMAL)
                .setMapSize(16L << 30)
                .open(directory.toFile(), EnvFlags.MDB_WRITEMAP, EnvFlags.MDB_NOSYNC, EnvFlags.MDB_NOMETASYNC);
        database = env.openDbi("bench", flags);
        transaction = env.txnWrite();
    }

    void put(ByteBuffer key, ByteBuffer value) {
        database.put(transaction, key, value);
        if (loaded && ++uncommitted == PUTS_PER_TRANSACTION) {
            commit();
        }
    }

    @Nullable
    ByteBuffer get(ByteBuffer key) {
        return database.get(transaction, key);
    }

    Cursor<ByteBuffer> openCursor() {
        return database.openCursor(transaction);
    }

    /** The first commit ends the load. */
    void commit() {
        transaction.commit();
        transaction.close();
        transaction = env.txnWrite();
        loaded = true;
        uncommitted = 0;
    }
}
