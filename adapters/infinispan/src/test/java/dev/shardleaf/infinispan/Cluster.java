package dev.shardleaf.infinispan;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.infinispan.Cache;
import org.infinispan.configuration.cache.ConfigurationBuilder;
import org.infinispan.configuration.parsing.ParserRegistry;
import org.infinispan.manager.DefaultCacheManager;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Two members in this JVM, on loopback, for all tests of a class. Each test has one cache, which is stopped after it. */
final class Cluster implements BeforeAllCallback, AfterEachCallback, AfterAllCallback {
    private final List<DefaultCacheManager> members = new ArrayList<>();
    private int tests;

    <K, V> Cache<K, V> startFirst(ConfigurationBuilder settings) {
        return members.get(0).createCache(cacheName(), settings.build());
    }

    /** Completes when the second member has its state. */
    <K, V> CompletableFuture<Cache<K, V>> join(ConfigurationBuilder settings) {
        return CompletableFuture.supplyAsync(() -> members.get(1).createCache(cacheName(), settings.build()));
    }

    @Override
    public void beforeAll(ExtensionContext context) {
        int firstPort = freePort();
        members.add(member(firstPort, firstPort));
        members.add(member(freePort(), firstPort));
    }

    @Override
    public void afterEach(ExtensionContext context) {
        for (int i = members.size() - 1; i >= 0; i--) {
            if (members.get(i).isRunning(cacheName())) {
                Cache<?, ?> cache = members.get(i).getCache(cacheName());
                ShardleafStore.unwrap(cache).verify();
                cache.stop();
            }
        }
        tests++;
    }

    @Override
    public void afterAll(ExtensionContext context) {
        for (int i = members.size() - 1; i >= 0; i--) {
            members.get(i).stop();
        }
    }

    private String cacheName() {
        return "cache-" + tests;
    }

    private static DefaultCacheManager member(int port, int firstPort) {
        String xml = """
                <infinispan>
                  <jgroups>
                    <stack name="loopback">
                      <TCP bind_addr="127.0.0.1" bind_port="%d" port_range="0" tcp_nodelay="true" diag.enabled="false"/>
                      <TCPPING initial_hosts="127.0.0.1[%d]" port_range="0"/>
                      <pbcast.NAKACK2 use_mcast_xmit="false" xmit_interval="100"/>
                      <UNICAST3 xmit_interval="100"/>
                      <pbcast.GMS print_local_addr="false" join_timeout="%d"/>
                      <FRAG4/>
                    </stack>
                  </jgroups>
                  <cache-container><transport stack="loopback"/></cache-container>
                </infinispan>""".formatted(port, firstPort, port == firstPort ? 1 : 60_000);
        return new DefaultCacheManager(new ParserRegistry().parse(xml), true);
    }

    private static int freePort() {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
