package dev.shardleaf.bench.rebalance;

import com.sun.management.ThreadMXBean;
import dev.shardleaf.bench.harness.Forked;
import dev.shardleaf.bench.harness.SizeRange;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;

/** One node's JVM, which carries out the suite's commands. */
final class NodeRun {
    /** Loads the data and offers it. Answers with {@link #PORT}. */
    static final String SUPPLY = "supply";
    /** Followed by the supplier's port. Answers with {@link #MILLIS} and {@link #WALL_MILLIS}. */
    static final String DEMAND = "demand ";
    /** Answers with the {@link #HEAP_BYTES} allocated since the JVM started. */
    static final String COUNT_HEAP = "count heap";
    /** Checks the copy and discards it. Answers with the {@link #USED_BYTES} that it took. */
    static final String CHECK_AND_STOP = "check and stop";

    static final String PORT = "port";
    static final String MILLIS = "millis";
    static final String WALL_MILLIS = "wall millis";
    static final String HEAP_BYTES = "heap bytes";
    static final String USED_BYTES = "used bytes";

    private final Node node;
    private final Dataset dataset;

    private NodeRun(Node node, Dataset dataset) {
        this.node = node;
        this.dataset = dataset;
    }

    /** Takes the contender, the entry count, the value sizes and a directory. */
    public static void main(String[] args) {
        Forked.run(() -> {
            var dataset = new Dataset(Integer.parseInt(args[1]), SizeRange.parse(args[2]));
            Node node = Contender.valueOf(args[0]).open(Path.of(args[3]), dataset);
            Forked.serve(new NodeRun(node, dataset)::answer);
        });
    }

    private Map<String, Double> answer(String command) throws Exception {
        return switch (command) {
            case SUPPLY -> Map.of(PORT, (double) node.supply(dataset));
            case COUNT_HEAP -> Map.of(HEAP_BYTES, (double) allocatedBytes());
            case CHECK_AND_STOP -> checkAndStop();
            default -> demand(Integer.parseInt(command.substring(DEMAND.length())));
        };
    }

    private Map<String, Double> demand(int supplierPort) throws Exception {
        long start = System.nanoTime();
        Duration transfer = node.demand(supplierPort);
        return Map.of(MILLIS, transfer.toNanos() / 1e6, WALL_MILLIS, (System.nanoTime() - start) / 1e6);
    }

    private Map<String, Double> checkAndStop() {
        double usedBytes = (double) node.usedBytes();
        dataset.check(node::forEachLocal);
        node.stop();
        return Map.of(USED_BYTES, usedBytes);
    }

    /** Counts threads that have ended too. The method came with JDK 17.0.9, so Java 17's API does not have it. */
    private static long allocatedBytes() throws ReflectiveOperationException {
        return (long) ThreadMXBean.class
                .getMethod("getTotalThreadAllocatedBytes")
                .invoke(ManagementFactory.getThreadMXBean());
    }
}
