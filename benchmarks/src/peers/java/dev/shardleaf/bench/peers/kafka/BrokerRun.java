package dev.shardleaf.bench.peers.kafka;

import dev.shardleaf.bench.harness.Forked;
import dev.shardleaf.bench.harness.Values;
import dev.shardleaf.kafka.example.LoopbackBroker;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A broker whose input topic has each key twice: first with its loaded value, and then with the one that overwrites it. */
public final class BrokerRun {
    private BrokerRun() {}

    public static void main(String[] args) {
        Forked.run(() -> {
            var broker = new LoopbackBroker(Path.of(args[0]));
            int keys = Integer.parseInt(args[1]) / 2;
            broker.createTopic(Subject.TOPIC, 1);
            Properties settings = LoopbackBroker.clientSettings(broker.address());
            settings.put("batch.size", ApplicationRun.PRODUCER_BATCH_BYTES);
            try (var producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
                for (int i = 0; i < 2 * keys; i++) {
                    int index = ApplicationRun.indexOf(i, keys);
                    var unused = producer.send(new ProducerRecord<>(
                            Subject.TOPIC,
                            Subject.key(index),
                            Subject.value(index, i < keys ? Values.LOADED : Subject.OVERWRITTEN)));
                }
            }
            Forked.report(Map.of(
                    "port",
                    Double.valueOf(broker.address().substring(broker.address().indexOf(':') + 1))));
            Forked.serve(command -> Map.of());
        });
    }
}
