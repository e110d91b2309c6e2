package dev.shardleaf.infinispan.example;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardleaf.Codecs;
import dev.shardleaf.Store;
import dev.shardleaf.infinispan.ShardleafStore;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Properties;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.infinispan.Cache;
import org.infinispan.configuration.parsing.ParserRegistry;
import org.infinispan.distribution.LocalizedCacheTopology;
import org.infinispan.manager.DefaultCacheManager;

/** One member of the cluster, as {@code cluster.xml} sets it up. */
final class Member implements AutoCloseable {
    private static final String CACHE = "orders";

    private static final Logger CONNECTION_LOG = Logger.getLogger("org.jgroups.protocols.TCP");

    private final DefaultCacheManager manager;
    private final Cache<String, String> cache;

    /** Joins the member that listens on {@code firstPort}, or founds the cluster if that port is its own. */
    Member(String name, int port, int firstPort) throws IOException {
        // JGroups reports a killed member as an error, and here that is the plan.
        Logger.getLogger("").setLevel(Level.SEVERE);
        CONNECTION_LOG.setLevel(Level.OFF);
        Properties settings = new Properties();
        settings.setProperty("name", name);
        settings.setProperty("port", Integer.toString(port));
        settings.setProperty("first.port", Integer.toString(firstPort));
        // A member that hears of no other within this time founds a cluster.
        settings.setProperty("join.timeout", port == firstPort ? "1" : "30000");
        ParserRegistry parser = new ParserRegistry(Member.class.getClassLoader(), false, settings);
        manager = new DefaultCacheManager(parser.parseFile("cluster.xml"), true);
        cache = manager.getCache(CACHE);
    }

    /** Runs a member until its input ends, and answers each line of that with the number of rows in its store. */
    public static void main(String[] args) throws IOException {
        try (Member member = new Member(args[0], Integer.parseInt(args[1]), Integer.parseInt(args[2]))) {
            BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            while (input.readLine() != null) {
                System.out.println(member.verifiedRows());
            }
        }
    }

    Cache<String, String> cache() {
        return cache;
    }

    /** Returns whether the cache is spread over so many members, with no state on its way. */
    boolean isBalancedOver(int members) {
        LocalizedCacheTopology topology =
                cache.getAdvancedCache().getDistributionManager().getCacheTopology();
        return topology.getPendingCH() == null
                && topology.getCurrentCH().getMembers().size() == members
                && IntStream.range(0, topology.getNumSegments())
                        .allMatch(segment -> topology.getCurrentCH()
                                        .locateOwnersForSegment(segment)
                                        .size()
                                == 2);
    }

    /** Checks every page of this member's store, and returns how many rows it has. */
    long verifiedRows() {
        Store store = ShardleafStore.unwrap(cache);
        store.verify();
        return store.table(CACHE, Codecs.BYTES, Codecs.BYTES).size();
    }

    @Override
    public void close() {
        manager.stop();
    }
}
