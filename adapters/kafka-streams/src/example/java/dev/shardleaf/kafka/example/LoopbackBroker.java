package dev.shardleaf.kafka.example;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.StringReader;
import java.io.Writer;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;

/** A Kafka broker in this JVM, which listens on 127.0.0.1 alone, and notices a dead client within seconds. */
public final class LoopbackBroker implements AutoCloseable {
    private static final String HOST = "127.0.0.1";

    private final String address;
    private final KafkaRaftServer server;

    /** Starts a broker that keeps its files in this directory. */
    public LoopbackBroker(Path directory) throws IOException {
        String controller;
        try (ServerSocket first = freePort();
                ServerSocket second = freePort()) {
            address = HOST + ":" + first.getLocalPort();
            controller = HOST + ":" + second.getLocalPort();
        }
        var settings = new Properties();
        settings.load(new StringReader("""
                process.roles=broker,controller
                node.id=1
                controller.listener.names=CONTROLLER
                metric.reporters=
                offsets.topic.replication.factor=1
                offsets.topic.num.partitions=1
                transaction.state.log.replication.factor=1
                transaction.state.log.min.isr=1
                transaction.state.log.num.partitions=1
                transaction.abort.timed.out.transaction.cleanup.interval.ms=250
                group.initial.rebalance.delay.ms=0
                group.min.session.timeout.ms=1000
                log.cleaner.dedupe.buffer.size=4000000
                """));
        settings.put("listeners", "PLAINTEXT://" + address + ",CONTROLLER://" + controller);
        settings.put("controller.quorum.voters", "1@" + controller);
        settings.put("log.dirs", directory.resolve("data").toString());
        Path file = Files.createDirectories(directory).resolve("server.properties");
        try (Writer writer = Files.newBufferedWriter(file)) {
            settings.store(writer, null);
        }
        String[] format = {"format", "--cluster-id=" + Uuid.randomUuid(), "--config", file.toString()};
        StorageTool.execute(format, new PrintStream(OutputStream.nullOutputStream(), false, UTF_8));
        server = new KafkaRaftServer(KafkaConfig.fromProps(settings), Time.SYSTEM);
        server.startup();
    }

    /** Returns the settings of a client of the broker at this address, with telemetry and JMX off. */
    public static Properties clientSettings(String address) {
        var settings = new Properties();
        settings.put("bootstrap.servers", address);
        settings.put("enable.metrics.push", "false");
        settings.put("metric.reporters", "");
        return settings;
    }

    public String address() {
        return address;
    }

    public void createTopic(String name, int partitions) throws ExecutionException, InterruptedException {
        try (Admin admin = Admin.create(clientSettings(address))) {
            admin.createTopics(List.of(new NewTopic(name, partitions, (short) 1)))
                    .all()
                    .get();
        }
    }

    @Override
    public void close() {
        server.shutdown();
        server.awaitShutdown();
    }

    private static ServerSocket freePort() throws IOException {
        return new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    }
}
