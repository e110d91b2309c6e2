package dev.shardleaf.bench.peers;

import static org.apache.ignite.events.EventType.EVT_CACHE_REBALANCE_STARTED;
import static org.apache.ignite.events.EventType.EVT_CACHE_REBALANCE_STOPPED;

import dev.shardleaf.bench.rebalance.Dataset;
import dev.shardleaf.bench.rebalance.Node;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.apache.ignite.Ignite;
import org.apache.ignite.IgniteDataStreamer;
import org.apache.ignite.Ignition;
import org.apache.ignite.cache.CacheMode;
import org.apache.ignite.cache.CachePeekMode;
import org.apache.ignite.cache.affinity.rendezvous.RendezvousAffinityFunction;
import org.apache.ignite.configuration.CacheConfiguration;
import org.apache.ignite.configuration.DataStorageConfiguration;
import org.apache.ignite.configuration.IgniteConfiguration;
import org.apache.ignite.events.CacheRebalancingEvent;
import org.apache.ignite.events.Event;
import org.apache.ignite.lang.IgnitePredicate;

/** An Ignite node with one replicated cache, which a node that joins receives whole. */
public final class IgniteNode implements Node {
    private static final String CACHE = "bench";
    private static final int[] EVENTS = {EVT_CACHE_REBALANCE_STARTED, EVT_CACHE_REBALANCE_STOPPED};

    private final Path directory;

    public IgniteNode(Path directory) {
        this.directory = directory;
    }

    @Override
    public int supply(Dataset dataset) throws IOException {
        int port = LoopbackIgnite.freePort();
        Ignite ignite = Ignition.start(configuration(port, port));
        try (IgniteDataStreamer<Long, byte[]> streamer = ignite.dataStreamer(CACHE)) {
            dataset.forEach(streamer::addData);
        }
        return port;
    }

    @Override
    public Duration demand(int supplierPort) throws Exception {
        var startNanos = new CompletableFuture<Long>();
        var stopNanos = new CompletableFuture<Long>();
        IgnitePredicate<Event> listener = event -> {
            if (event instanceof CacheRebalancingEvent rebalancing && CACHE.equals(rebalancing.cacheName())) {
                (event.type() == EVT_CACHE_REBALANCE_STARTED ? startNanos : stopNanos).complete(System.nanoTime());
            }
            return true;
        };
        Ignition.start(configuration(LoopbackIgnite.freePort(), supplierPort)
                .setIncludeEventTypes(EVENTS)
                .setLocalEventListeners(Map.of(listener, EVENTS)));
        long stop = stopNanos.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
        return Duration.ofNanos(stop - startNanos.get(0, TimeUnit.SECONDS));
    }

    @Override
    public void forEachLocal(BiConsumer<Long, byte[]> action) {
        Ignition.ignite()
                .<Long, byte[]>cache(CACHE)
                .localEntries(CachePeekMode.ALL)
                .forEach(entry -> action.accept(entry.getKey(), entry.getValue()));
    }

    @Override
    public long usedBytes() {
        return Ignition.ignite()
                .dataRegionMetrics(DataStorageConfiguration.DFLT_DATA_REG_DEFAULT_NAME)
                .getTotalUsedSize();
    }

    @Override
    public void stop() {
        Ignition.stop(true);
    }

    private IgniteConfiguration configuration(int ownPort, int clusterPort) throws IOException {
        return LoopbackIgnite.configuration(directory, ownPort, clusterPort)
                .setRebalanceBatchSize(512 * 1_024)
                .setRebalanceBatchesPrefetchCount(10)
                .setRebalanceThreadPoolSize(Runtime.getRuntime().availableProcessors())
                .setCacheConfiguration(new CacheConfiguration<Long, byte[]>(CACHE)
                        .setCacheMode(CacheMode.REPLICATED)
                        .setAffinity(new RendezvousAffinityFunction(false, PARTITIONS)));
    }
}
