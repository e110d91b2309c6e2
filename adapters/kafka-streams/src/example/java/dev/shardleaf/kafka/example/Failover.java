package dev.shardleaf.kafka.example;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.streams.StreamsConfig;

/** Two instances count words exactly once. One is killed at work, and the other takes over; that one then restarts from its disk. */
public final class Failover {
    private static final int LINES = 2000;

    /** What the surviving instance held, beside the truth. */
    record Outcome(
            Map<String, Long> expected,
            Instance.Report beforeKill,
            Instance.Report afterKill,
            Instance.Report afterRestart) {}

    private Failover() {}

    public static void main(String[] args) throws Exception {
        Path directory = Files.createTempDirectory("shardleaf-word-count");
        try {
            run(directory);
        } finally {
            try (Stream<Path> paths = Files.walk(directory)) {
                for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(path);
                }
            }
        }
    }

    static Outcome run(Path directory) throws Exception {
        String guarantee = StreamsConfig.EXACTLY_ONCE_V2;
        try (var broker = new LoopbackBroker(directory.resolve("broker"));
                var author = new Author(broker);
                var a = new Instance(broker, directory.resolve("a"), guarantee);
                var b = new Instance(broker, directory.resolve("b"), guarantee)) {
            author.send(LINES);
            List<Instance.Report> both = author.awaitRightCounts(a, b);
            System.out.printf(
                    "Instance A counts %,d words and B counts %,d, all rightly.%n",
                    both.get(0).counts().size(), both.get(1).counts().size());

            author.send(LINES);
            a.kill();
            System.out.printf("A is killed, with %,d more lines on their way.%n", LINES);
            author.send(LINES);
            Instance.Report alone = author.awaitRightCounts(b).get(0);
            System.out.printf(
                    "B restored %,d changelog records, and counts all %,d words rightly.%n",
                    alone.restoredRecords() - both.get(1).restoredRecords(),
                    alone.counts().size());

            b.stop();
            try (var again = new Instance(broker, directory.resolve("b"), guarantee)) {
                Instance.Report restarted = author.awaitRightCounts(again).get(0);
                System.out.printf(
                        "B restarted with the same counts from its disk, and restored %,d records.%n",
                        restarted.restoredRecords());
                return new Outcome(author.counts(), both.get(1), alone, restarted);
            }
        }
    }
}
