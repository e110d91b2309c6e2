package dev.shardleaf.infinispan;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import org.infinispan.Cache;
import org.infinispan.commons.util.EnumUtil;
import org.infinispan.configuration.cache.CacheMode;
import org.infinispan.configuration.cache.Configuration;
import org.infinispan.configuration.cache.ConfigurationBuilder;
import org.infinispan.configuration.cache.CustomStoreConfigurationBuilder;
import org.infinispan.configuration.parsing.ParserRegistry;
import org.infinispan.context.Flag;
import org.infinispan.manager.DefaultCacheManager;
import org.infinispan.persistence.spi.InitializationContext;
import org.infinispan.persistence.spi.MarshallableEntry;
import org.infinispan.persistence.spi.NonBlockingStore;
import org.junit.jupiter.api.Test;

/** Two members in this JVM, on loopback. The second gets its state only after the first has changed it. */
class StateTransferTest {
    private static final CompletableFuture<Void> STATE_HAS_COME = new CompletableFuture<>();
    private static final CompletableFuture<Void> STATE_MAY_PASS = new CompletableFuture<>();

    @Test
    void joinerKeepsWhatWasWrittenWhileItsStateWasOnItsWay() throws Exception {
        int firstPort = freePort();
        try (DefaultCacheManager first = member(firstPort, firstPort);
                DefaultCacheManager second = member(freePort(), firstPort)) {
            Cache<String, String> source = first.createCache("c", replicated());
            source.putAll(Map.of("kept", "old", "put", "old", "removed", "old"));

            var joining = CompletableFuture.supplyAsync(() -> second.<String, String>createCache("c", replicated()));
            try {
                STATE_HAS_COME.get(1, TimeUnit.MINUTES);
                source.put("put", "new");
                source.remove("removed");
            } finally {
                STATE_MAY_PASS.complete(null);
            }

            Cache<String, String> joiner = Node.evicted(joining.get(1, TimeUnit.MINUTES));
            assertThat(joiner.getAdvancedCache().getAll(Set.of("kept", "put", "removed")))
                    .isEqualTo(Map.of("kept", "old", "put", "new"));
            ShardleafStore.unwrap(joiner).verify();
        }
    }

    private static Configuration replicated() {
        ConfigurationBuilder cache = new ConfigurationBuilder();
        cache.clustering().cacheMode(CacheMode.REPL_SYNC).hash().numSegments(1);
        cache.persistence()
                .addStore(CustomStoreConfigurationBuilder.class)
                .customStoreClass(Gate.class)
                .segmented(false)
                .writeOnly(true);
        cache.persistence().addStore(ShardleafStoreConfigurationBuilder.class).purgeOnStartup(true);
        return cache.build();
    }

    private static DefaultCacheManager member(int port, int firstPort) {
        String xml = """
                <infinispan>
                  <jgroups>
                    <stack name="loopback">
                      <TCP bind_addr="127.0.0.1" bind_port="%d" port_range="0" diag.enabled="false"/>
                      <TCPPING initial_hosts="127.0.0.1[%d]" port_range="0"/>
                      <pbcast.NAKACK2 use_mcast_xmit="false" xmit_interval="100"/>
                      <UNICAST3 xmit_interval="100"/>
                      <pbcast.GMS print_local_addr="false" join_timeout="%d"/>
                    </stack>
                  </jgroups>
                  <cache-container><transport stack="loopback"/></cache-container>
                </infinispan>""".formatted(port, firstPort, port == firstPort ? 1 : 60_000);
        return new DefaultCacheManager(new ParserRegistry().parse(xml), true);
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    /** A store that keeps nothing. It comes first, and holds up a state transfer's writes to those behind it. */
    public static final class Gate implements NonBlockingStore<Object, Object> {
        @Override
        public boolean ignoreCommandWithFlags(long flags) {
            if (EnumUtil.hasEnum(flags, Flag.PUT_FOR_STATE_TRANSFER)) {
                STATE_HAS_COME.complete(null);
                STATE_MAY_PASS.join();
            }
            return true;
        }

        @Override
        public CompletionStage<Void> start(InitializationContext context) {
            return nothing();
        }

        @Override
        public CompletionStage<Void> stop() {
            return nothing();
        }

        @Override
        public CompletionStage<MarshallableEntry<Object, Object>> load(int segment, Object key) {
            return nothing();
        }

        @Override
        public CompletionStage<Void> write(int segment, MarshallableEntry<?, ?> entry) {
            return nothing();
        }

        @Override
        public CompletionStage<Boolean> delete(int segment, Object key) {
            return nothing();
        }

        @Override
        public CompletionStage<Void> clear() {
            return nothing();
        }

        private static <T> CompletionStage<T> nothing() {
            return CompletableFuture.completedFuture(null);
        }
    }
}
