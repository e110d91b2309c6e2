package dev.shardleaf.infinispan;

import dev.shardleaf.Durability;
import java.util.UUID;
import org.infinispan.commons.test.CommonsTestingUtil;
import org.infinispan.commons.util.Util;
import org.infinispan.configuration.cache.Configuration;
import org.infinispan.configuration.cache.ConfigurationBuilder;
import org.infinispan.persistence.BaseNonBlockingStoreTest;
import org.infinispan.persistence.spi.NonBlockingStore;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.Test;

/** Infinispan's own tests of a store, on one with a directory. */
@Test(groups = "unit", testName = "StoreKitTest")
public class StoreKitTest extends BaseNonBlockingStoreTest {
    private final String directory = CommonsTestingUtil.tmpDirectory(
            getClass().getSimpleName(), UUID.randomUUID().toString());
    private ShardleafStore<Object, Object> tested;

    @Override
    protected NonBlockingStore<Object, Object> createStore() {
        tested = new ShardleafStore<>();
        return tested;
    }

    @Override
    protected Configuration buildConfig(ConfigurationBuilder cache) {
        configure(cache.persistence()
                .addStore(ShardleafStoreConfigurationBuilder.class)
                .maxMemory("16MiB"));
        return cache.build();
    }

    void configure(ShardleafStoreConfigurationBuilder settings) {
        settings.directory(directory).durability(Durability.WRITTEN);
    }

    @AfterMethod(alwaysRun = true)
    @Override
    public void tearDown() {
        try {
            tested.store().verify();
        } finally {
            super.tearDown();
            Util.recursiveFileRemove(directory);
        }
    }
}
