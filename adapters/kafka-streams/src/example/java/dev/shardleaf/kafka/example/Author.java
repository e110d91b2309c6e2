package dev.shardleaf.kafka.example;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** Sends lines of random words, and knows what their counts must be. */
final class Author implements AutoCloseable {
    private static final int VOCABULARY = 1000;
    private static final int WORDS_PER_LINE = 10;
    private static final int PARTITIONS = 4;
    private static final Duration PATIENCE = Duration.ofSeconds(90);

    private final SplittableRandom random = new SplittableRandom(1);
    private final Map<String, Long> counts = new HashMap<>();
    private final KafkaProducer<String, String> producer;

    Author(LoopbackBroker broker) throws ExecutionException, InterruptedException {
        broker.createTopic(WordCount.TOPIC, PARTITIONS);
        producer = new KafkaProducer<>(
                LoopbackBroker.clientSettings(broker.address()), new StringSerializer(), new StringSerializer());
    }

    Map<String, Long> counts() {
        return Map.copyOf(counts);
    }

    void send(int lines) throws ExecutionException, InterruptedException {
        var sent = new ArrayList<Future<?>>();
        for (int i = 0; i < lines; i++) {
            var line = new StringJoiner(" ");
            for (int j = 0; j < WORDS_PER_LINE; j++) {
                String word = "word" + random.nextInt(VOCABULARY);
                counts.merge(word, 1L, Long::sum);
                line.add(word);
            }
            sent.add(producer.send(new ProducerRecord<>(WordCount.TOPIC, i % PARTITIONS, null, line.toString())));
        }
        for (var acknowledgement : sent) {
            acknowledgement.get();
        }
    }

    /** Waits until each instance holds some counts, and together they hold exactly the right ones. Returns their reports. */
    List<Instance.Report> awaitRightCounts(Instance... instances) throws IOException, InterruptedException {
        Instant deadline = Instant.now().plus(PATIENCE);
        while (true) {
            var reports = new ArrayList<Instance.Report>();
            var held = new HashMap<String, Long>();
            for (Instance instance : instances) {
                Instance.Report report = instance.report();
                reports.add(report);
                report.counts().forEach((word, count) -> held.merge(word, count, Long::sum));
            }
            if (held.equals(counts)
                    && reports.stream().noneMatch(report -> report.counts().isEmpty())) {
                return reports;
            }
            if (Instant.now().isAfter(deadline)) {
                held.entrySet().retainAll(counts.entrySet());
                throw new IllegalStateException("After %d s, only %d of %d words have their right count."
                        .formatted(PATIENCE.toSeconds(), held.size(), counts.size()));
            }
            Thread.sleep(100);
        }
    }

    @Override
    public void close() {
        producer.close();
    }
}
