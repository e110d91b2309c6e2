package dev.shardleaf.bench.kafka;

import dev.shardleaf.bench.harness.Fork;
import dev.shardleaf.bench.harness.MarkdownTable;
import dev.shardleaf.bench.harness.Options;
import dev.shardleaf.bench.harness.Results;
import dev.shardleaf.bench.harness.Scratch;
import dev.shardleaf.bench.harness.Setting;
import dev.shardleaf.bench.harness.Turns;
import java.io.File;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Puts, gets and restores inside Kafka Streams: first where the store is the cost, and then with a broker. */
public final class KafkaSuite {
    static final String ONLY_ERRORS = "-Dorg.slf4j.simpleLogger.defaultLogLevel=error";

    private static final String USAGE = """
            Usage: ./shardleaf-bench kafka [options]
              --parts LIST       any of store,broker (default: both)
              --contenders LIST  any of shardleaf,shardleaf-memory,rocksdb,rocksdb-tuned,heap,nothing (default: all)
              --entries N        keys in the store (default: 2000000; the broker part has half as many, each sent twice)
              --forks N          JVMs for each contender (default: 3)
            """;

    private enum Part {
        STORE,
        BROKER
    }

    private record Plan(List<Part> parts, List<Contender> contenders, int entries, int forks) {}

    private KafkaSuite() {}

    public static void main(String[] args) throws Exception {
        Plan plan = Options.readOrExit(
                args,
                USAGE,
                options -> new Plan(
                        options.choices("--parts", Part.class),
                        options.choices("--contenders", Contender.class),
                        options.number("--entries", 1000, 2_000_000),
                        options.number("--forks", 1, 3)));
        preferKafkasRocksDb();
        System.out.println(Setting.describe());
        if (plan.parts.contains(Part.STORE)) {
            var results = measure(plan, "StoreRun", 0);
            print(
                    results,
                    "kafka-store",
                    "Nanoseconds for a row, where the store is the cost:",
                    "put, new keys",
                    "put, overwriting",
                    "get",
                    "restore");
            print(
                    results,
                    "kafka-reopen",
                    "Milliseconds to close after the restore, and to open again:",
                    "close",
                    "open");
        }
        if (plan.parts.contains(Part.BROKER)) {
            var flags = new ArrayList<>(Setting.jvmFlags("1g"));
            flags.add(ONLY_ERRORS);
            try (var scratch = new Scratch();
                    var broker = new Fork("the broker", flags, run("BrokerRun"), scratch.directory(), plan.entries)) {
                var results = measure(
                        plan,
                        "ApplicationRun",
                        broker.report().getOrDefault("port", 0.0).intValue());
                print(results, "kafka-broker", "Nanoseconds for a record, with a broker:", "process", "restore");
            }
        }
    }

    private static Map<Contender, Results> measure(Plan plan, String run, int brokerPort) throws Exception {
        Class<?> mainClass = run(run);
        return Turns.take(plan.contenders, plan.forks, contender -> {
            try (var scratch = new Scratch();
                    var fork = new Fork(
                            contender.title(),
                            contender.jvmFlags(),
                            mainClass,
                            contender,
                            scratch.directory(),
                            plan.entries,
                            brokerPort)) {
                return fork.report();
            }
        });
    }

    /** A ratio is a row's time over the first row's. */
    private static void print(Map<Contender, Results> results, String name, String caption, String... figures) {
        var headings = new ArrayList<>(List.of("Store"));
        for (String figure : figures) {
            headings.addAll(List.of(figure, "Ratio"));
        }
        var table = new MarkdownTable(caption, headings.toArray(String[]::new)).named(name);
        Results first = results.values().iterator().next();
        results.forEach((contender, result) -> {
            var cells = new ArrayList<>(List.of(contender.title()));
            for (String figure : figures) {
                cells.add(result.get(figure).withSpread());
                cells.add(result == first ? "" : result.get(figure).over(first.get(figure)));
            }
            table.row(cells.toArray(String[]::new));
        });
        System.out.println(table);
    }

    /** Kafka is built for an older RocksDB than the other suites use. The build copies that one, and forks get it first. */
    private static void preferKafkasRocksDb() throws URISyntaxException {
        Path classes = Path.of(KafkaSuite.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        Path jar = classes.resolveSibling("kafka").resolve("rocksdbjni.jar");
        if (Files.notExists(jar)) {
            throw new IllegalStateException(
                    jar + " is missing. Start this suite with ./shardleaf-bench, which builds it.");
        }
        System.setProperty("java.class.path", jar + File.pathSeparator + System.getProperty("java.class.path"));
    }

    private static Class<?> run(String name) throws ClassNotFoundException {
        return Class.forName("dev.shardleaf.bench.peers.kafka." + name, false, KafkaSuite.class.getClassLoader());
    }
}
