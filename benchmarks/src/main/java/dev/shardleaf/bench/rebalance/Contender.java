package dev.shardleaf.bench.rebalance;

import dev.shardleaf.bench.harness.Peers;
import dev.shardleaf.bench.harness.Setting;
import java.nio.file.Path;
import java.util.List;

/** The pairs of nodes that the suite compares. */
enum Contender {
    SHARDLEAF("Shardleaf"),
    SHARDLEAF_64M("Shardleaf, `-Xmx64m`"),
    SHARDLEAF_SINGLE("Shardleaf, row by row"),
    IGNITE("Apache Ignite"),
    VALKEY("Valkey"),
    SOCKET("A bare socket copy");

    final String title;

    Contender(String title) {
        this.title = title;
    }

    List<String> jvmFlags() {
        return switch (this) {
            case SHARDLEAF, SHARDLEAF_SINGLE, VALKEY -> List.of();
            case SHARDLEAF_64M -> Setting.jvmFlags("64m");
            case IGNITE -> Peers.igniteFlags();
            case SOCKET -> SocketNode.jvmFlags();
        };
    }

    Node open(Path directory, Dataset dataset) throws ReflectiveOperationException {
        return switch (this) {
            case IGNITE -> Peers.open("IgniteNode", Node.class, directory);
            case VALKEY -> Peers.open("ValkeyNode", Node.class, directory);
            case SOCKET -> new SocketNode(dataset);
            default -> new ShardleafNode(this == SHARDLEAF_SINGLE);
        };
    }
}
