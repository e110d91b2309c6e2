package dev.shardleaf.bench.live;

import static java.util.Objects.requireNonNull;

import dev.shardleaf.Codecs;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.bench.harness.Forked;
import dev.shardleaf.rebalance.Transfer;
import dev.shardleaf.rebalance.TransferProgress;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The JVM that pulls the data, into a fresh store each time. */
public final class DemanderNode {
    static final String TABLE = "entries";
    static final Duration PATIENCE = Duration.ofMinutes(10);

    /** The bits of a digest that a report, which holds doubles, carries exactly. */
    private static final long DIGEST_MASK = (1L << 52) - 1;

    private final InetSocketAddress supplier;
    private @Nullable Store store;
    private @Nullable Transfer transfer;

    private DemanderNode(int port) {
        supplier = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    }

    public static void main(String[] args) {
        DemanderNode node = new DemanderNode(Integer.parseInt(args[0]));
        Forked.run(() -> Forked.serve(command -> command.equals("copy") ? node.copy() : node.digestAndDrop()));
    }

    /** Follows, so that every write behind the scan is sent for as long as the copy takes. */
    private Map<String, Double> copy() {
        store = Store.builder().open();
        transfer = Transfer.builder(store, supplier, TABLE).follow(true).start();
        transfer.await(PATIENCE);
        TransferProgress progress = transfer.progress();
        if (progress.restarts() > 0) {
            throw new IllegalStateException("The demander fell behind and started over. Use fewer --writes.");
        }
        return Map.of("speed", progress.rows() * 1e3 / progress.elapsed().toNanos());
    }

    private Map<String, Double> digestAndDrop() {
        try (Store copy = requireNonNull(store)) {
            try (Transfer following = requireNonNull(transfer)) {
                following.await(PATIENCE);
            }
            return digestOf(copy.table(TABLE, Codecs.LONG, Codecs.BYTES));
        }
    }

    static Map<String, Double> digestOf(Table<?, ?> table) {
        long digest = 0;
        for (int partition = 0; partition < table.options().partitions(); partition++) {
            digest += table.partition(partition).digest();
        }
        return Map.of("digest", (double) (digest & DIGEST_MASK));
    }
}
