package dev.shardleaf.bench.rebalance;

import static java.util.Objects.requireNonNull;

import dev.shardleaf.bench.harness.Fork;
import dev.shardleaf.bench.harness.Options;
import dev.shardleaf.bench.harness.Results;
import dev.shardleaf.bench.harness.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** One contender's rounds on one dataset. Besides a node's own figures, each round has those named here. */
final class Series {
    static final String SUPPLIER_HEAP_PER_ROW = "supplier heap";
    static final String DEMANDER_HEAP_PER_ROW = "demander heap";
    static final String BYTES_PER_ENTRY = "bytes per entry";

    final Contender contender;
    final Dataset dataset;
    final Results first = new Results();
    final Results later = new Results();

    Series(Contender contender, Dataset dataset) {
        this.contender = contender;
        this.dataset = dataset;
    }

    /** Starts a fresh pair of JVMs, and moves the data from one to the other this many times. */
    void run(int rounds) throws IOException {
        try (var scratch = new Scratch();
                Fork supplier = fork("supplier", scratch.directory())) {
            int port = (int) figure(supplier, NodeRun.SUPPLY, NodeRun.PORT);
            try (Fork demander = fork("demander", scratch.directory())) {
                for (int round = 0; round < rounds; round++) {
                    Map<String, Double> figures = move(supplier, demander, port);
                    System.err.printf("  round %d: %.0f ms%n", round + 1, figures.get(NodeRun.MILLIS));
                    (round == 0 ? first : later).add(figures);
                }
            }
        }
    }

    private Map<String, Double> move(Fork supplier, Fork demander, int port) throws IOException {
        // A JVM's first answer loads the classes that answer, which is no part of a transfer.
        heapBytes(supplier);
        heapBytes(demander);
        double supplierBefore = heapBytes(supplier);
        double demanderBefore = heapBytes(demander);
        var figures = new HashMap<>(demander.ask(NodeRun.DEMAND + port));
        figures.put(SUPPLIER_HEAP_PER_ROW, (heapBytes(supplier) - supplierBefore) / dataset.entries());
        figures.put(DEMANDER_HEAP_PER_ROW, (heapBytes(demander) - demanderBefore) / dataset.entries());
        figures.put(BYTES_PER_ENTRY, figure(demander, NodeRun.CHECK_AND_STOP, NodeRun.USED_BYTES) / dataset.entries());
        return figures;
    }

    private Fork fork(String role, Path directory) throws IOException {
        return new Fork(
                Options.label(contender) + "'s " + role,
                contender.jvmFlags(),
                NodeRun.class,
                contender,
                dataset.entries(),
                dataset.valueSizes(),
                directory.resolve(role));
    }

    private static double heapBytes(Fork node) throws IOException {
        return figure(node, NodeRun.COUNT_HEAP, NodeRun.HEAP_BYTES);
    }

    private static double figure(Fork node, String command, String name) throws IOException {
        return requireNonNull(node.ask(command).get(name), name);
    }
}
