package dev.shardleaf.infinispan;

import org.infinispan.commons.CacheConfigurationException;
import org.infinispan.configuration.cache.CacheMode;
import org.infinispan.configuration.cache.Configuration;
import org.infinispan.configuration.cache.StoreConfiguration;
import org.infinispan.persistence.spi.InitializationContext;

/**
 * The settings with which Infinispan acknowledges a write before it knows that the store took it. A Shardleaf store can
 * be full, and Infinispan would then drop the entry and at most log it. Each constant has a counterpart that waits for
 * the store, and a cache that writes to a Shardleaf store gets that one. Two settings have none, and are refused.
 */
enum LateWrite {
    PASSIVATION("passivation", "without passivation"),
    WRITE_BEHIND("write-behind", "without write-behind"),
    /** Such a cache commits in {@code afterCompletion}, whose exceptions a transaction manager only logs. */
    SYNCHRONIZATION("transactions that enlist as a synchronization", "in transaction mode NON_DURABLE_XA"),
    ASYNC_REPLICATION("asynchronous replication", "in mode SYNC");

    private final String setting;
    private final String counterpart;

    LateWrite(String setting, String counterpart) {
        this.setting = setting;
        this.counterpart = counterpart;
    }

    /** Changes the cache's builder, and logs each change. */
    static void replaceAll(ShardleafStoreConfigurationBuilder builder, Configuration cache) {
        StoreConfiguration store = builder.create();
        if (store.ignoreModifications()) {
            return;
        }
        for (LateWrite late : values()) {
            if (late.isSet(cache, store)) {
                late.replace(builder);
                Warnings.warn(
                        ("A cache with a Shardleaf store asks for %s, which would lose acknowledged writes once the store"
                                        + " is full. It runs %s instead. Configure it so to end this warning.")
                                .formatted(late.setting, late.counterpart));
            }
        }
    }

    /** Refuses what {@link #replaceAll} has not seen, as when a store is added to a running cache, or cannot replace. */
    static void refuseAny(InitializationContext context) {
        String name = context.getCache().getName();
        Configuration cache = context.getCache().getCacheConfiguration();
        StoreConfiguration store = context.getConfiguration();
        if (store.ignoreModifications()) {
            return;
        }
        for (LateWrite late : values()) {
            if (late.isSet(cache, store)) {
                throw refusal(name, late.setting, "Run it " + late.counterpart + ".");
            }
        }
        if (cache.invocationBatching().enabled()) {
            throw refusal(
                    name,
                    "invocation batching, whose commit Infinispan reports as done even if it fails",
                    "Use transaction mode NON_DURABLE_XA, and its TransactionManager in place of startBatch and endBatch.");
        }
        if (cache.expiration().maxIdle() > 0) {
            throw refusal(
                    name,
                    "a max-idle, which Infinispan allows with a store only under passivation",
                    "Give the cache a lifespan instead.");
        }
    }

    private static CacheConfigurationException refusal(String cache, String setting, String cure) {
        return new CacheConfigurationException(
                "Cache '%s' has %s. That would lose acknowledged writes once its Shardleaf store is full. %s"
                        .formatted(cache, setting, cure));
    }

    private boolean isSet(Configuration cache, StoreConfiguration store) {
        CacheMode mode = cache.clustering().cacheMode();
        return switch (this) {
            case PASSIVATION -> cache.persistence().passivation();
            case WRITE_BEHIND -> store.async().enabled();
            case SYNCHRONIZATION ->
                cache.transaction().transactionMode().isTransactional()
                        && cache.transaction().useSynchronization()
                        && !cache.invocationBatching().enabled();
            // An invalidation cache writes to the store on the caller's node, and waits for that in either mode.
            case ASYNC_REPLICATION -> mode.needsStateTransfer() && !mode.isSynchronous();
        };
    }

    private void replace(ShardleafStoreConfigurationBuilder builder) {
        switch (this) {
            case PASSIVATION -> builder.persistence().passivation(false);
            case WRITE_BEHIND -> builder.async().disable();
            case SYNCHRONIZATION -> builder.transaction().useSynchronization(false);
            case ASYNC_REPLICATION ->
                builder.clustering().cacheMode(builder.clustering().cacheMode().toSync());
        }
    }
}
