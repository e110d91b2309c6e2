package dev.shardleaf.infinispan;

import org.testng.annotations.Test;

/** The same tests, on a store in memory alone. */
@Test(groups = "unit", testName = "InMemoryStoreKitTest")
public class InMemoryStoreKitTest extends StoreKitTest {
    @Override
    void configure(ShardleafStoreConfigurationBuilder settings) {}

    /** Without a directory, stopping is meant to lose the values. */
    @Test(enabled = false)
    @Override
    public void testStopStartDoesNotNukeValues() {}
}
