package consumer;

import dev.shardleaf.Codecs;
import dev.shardleaf.Store;
import dev.shardleaf.micrometer.ShardleafMetrics;
import dev.shardleaf.rebalance.SupplyServer;
import dev.shardleaf.rebalance.Transfer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;

/** Moves a name to a store that has meters, and prints it. */
public final class Main {
    public static void main(String[] args) {
        try (Store a = Store.builder().open();
                Store b = Store.builder().open();
                SupplyServer server = SupplyServer.builder(a).token("secret").start();
                ShardleafMetrics metrics = new ShardleafMetrics(b, "b")) {
            a.table("users", Codecs.LONG, Codecs.STRING).put(1L, "Ada");
            try (Transfer transfer = Transfer.builder(b, server.address(), "users")
                    .token("secret")
                    .start()) {
                transfer.await(Duration.ofMinutes(1));
            }
            MeterRegistry registry = new SimpleMeterRegistry();
            metrics.bindTo(registry);
            if (registry.getMeters().isEmpty()) {
                throw new AssertionError("No meter was registered.");
            }
            System.out.println(b.table("users", Codecs.LONG, Codecs.STRING).get(1L));
        }
    }
}
