package dev.shardleaf.infinispan;

import static org.infinispan.transaction.LockingMode.PESSIMISTIC;
import static org.infinispan.transaction.TransactionMode.TRANSACTIONAL;

/** The settings that change when and how Infinispan calls a store. */
enum Setting {
    PLAIN,
    PASSIVATION,
    WRITE_BEHIND,
    OPTIMISTIC_XA,
    PESSIMISTIC_XA,
    OPTIMISTIC_NON_XA,
    PESSIMISTIC_NON_XA;

    void applyTo(ShardleafStoreConfigurationBuilder store) {
        switch (this) {
            case PLAIN -> {}
            case PASSIVATION -> store.persistence().passivation(true);
            case WRITE_BEHIND -> store.async().enable();
            case OPTIMISTIC_XA -> store.transaction().transactionMode(TRANSACTIONAL);
            case PESSIMISTIC_XA ->
                store.transaction().transactionMode(TRANSACTIONAL).lockingMode(PESSIMISTIC);
            case OPTIMISTIC_NON_XA ->
                store.transaction().transactionMode(TRANSACTIONAL).useSynchronization(true);
            case PESSIMISTIC_NON_XA ->
                store.transaction()
                        .transactionMode(TRANSACTIONAL)
                        .lockingMode(PESSIMISTIC)
                        .useSynchronization(true);
        }
    }
}
