package dev.shardleaf.bench.transactions;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A store with snapshot isolation, as the suite uses it. */
public interface TransactionalStore {
    /** One thread's transactions. */
    interface Session {
        /** Begins a transaction, with a snapshot. */
        void begin() throws Exception;

        List<byte @Nullable []> getAll(long[] keys) throws Exception;

        void put(long key, byte[] value) throws Exception;

        /** Returns false after a conflict. */
        boolean commit() throws Exception;
    }

    /** Puts a row outside any transaction. The array is used again. */
    void load(long key, byte[] value) throws Exception;

    /** Finishes what the load has left to do, and fills any cache. */
    void settle() throws Exception;

    /** Says that the transactions from now on read nothing. */
    default void expectOnlyWrites() throws Exception {}

    Session session();
}
