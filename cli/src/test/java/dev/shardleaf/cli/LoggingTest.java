package dev.shardleaf.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.Codecs;
import dev.shardleaf.Loader;
import dev.shardleaf.Store;
import dev.shardleaf.StoreFullException;
import dev.shardleaf.Table;
import dev.shardleaf.internal.threads.Crew;
import dev.shardleaf.rebalance.SupplyServer;
import dev.shardleaf.rebalance.Transfer;
import dev.shardleaf.rebalance.TransferException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What the library logs. It is tested here, where SLF4J has a provider that can be listened to. */
@Timeout(60)
class LoggingTest {
    private static final Duration WAIT = Duration.ofSeconds(30);

    private final Logger logger = Logger.getLogger("dev.shardleaf");
    private final BlockingQueue<String> lines = new LinkedBlockingQueue<>();
    private final Handler handler = new Handler() {
        @Override
        public void publish(LogRecord record) {
            if (isLoggable(record)) {
                lines.add(record.getLevel() + " " + record.getLoggerName() + " " + record.getMessage());
            }
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    };

    @TempDir
    Path root;

    @BeforeEach
    void listen() {
        logger.addHandler(handler);
        logger.setUseParentHandlers(false);
    }

    @AfterEach
    void nothingElseWasSaid() {
        logger.removeHandler(handler);
        logger.setUseParentHandlers(true);
        assertThat(lines).isEmpty();
    }

    @Test
    void nothingIsSaidWhileAllIsWell() {
        for (int run = 0; run < 2; run++) {
            try (Store store = Store.builder().directory(root).open();
                    Store copy = Store.builder().open();
                    SupplyServer server = SupplyServer.builder(store).start()) {
                table(store, "t").put(1L, 1L);
                store.checkpoint();
                try (Transfer transfer = Transfer.builder(copy, server.address(), "t")
                        .follow(true)
                        .start()) {
                    transfer.await(WAIT);
                }
            }
        }
        assertThat(lines).isEmpty();
    }

    @Test
    void aLoaderThatNoOneAsksReportsItsFailure() throws Exception {
        try (Store store = Store.builder().maxMemory(64 << 10).open()) {
            Loader<Long, byte[]> loader =
                    store.table("big", Codecs.LONG, Codecs.BYTES).loader();
            loader.put(1L, new byte[100_000]);

            assertThat(lines.poll(WAIT.toSeconds(), TimeUnit.SECONDS))
                    .contains("WARNING dev.shardleaf.store A loader of table 'big' has stopped", "StoreFullException");
            assertThatThrownBy(loader::close).isInstanceOf(StoreFullException.class);
            store.verify();
        }
    }

    @Test
    void aRecoveryFromACrashIsReportedOnce() throws Exception {
        Path crashed = Files.createDirectory(root.resolve("crashed"));
        try (Store store = Store.builder().directory(root.resolve("live")).open()) {
            table(store, "t").put(1L, 1L);
            for (String file : List.of("shardleaf.manifest", "0000000001.log")) {
                Files.copy(root.resolve("live").resolve(file), crashed.resolve(file));
            }
        }
        Store.builder().directory(crashed).open().close();
        Store.builder().directory(crashed).open().close();
        assertThat(lines.take()).startsWith("WARNING dev.shardleaf.durability").contains("not closed cleanly");
    }

    @Test
    void failingCheckpointsAreReportedOnceAndSoIsTheirEnd() throws Exception {
        try (Store store = Store.builder().directory(root).checkpointAfter(1000).open()) {
            Path obstacle = Files.createDirectory(root.resolve("0000000002.log"));
            table(store, "t")
                    .putAll(LongStream.range(0, 200).boxed().collect(Collectors.toMap(key -> key, key -> key)));
            assertThat(lines.take()).startsWith("WARNING dev.shardleaf.durability Could not checkpoint");
            while (store.stats().checkpointFailures() < 2) {
                Thread.sleep(10);
            }
            Files.delete(obstacle);
            assertThat(lines.take()).startsWith("INFO dev.shardleaf.durability Can checkpoint");
            assertThat(store.stats().checkpoints()).isPositive();
        }
    }

    @Test
    void checkpointsGoOnAfterTheLoggerThrowsACheckedException() throws Exception {
        var refusedLines = new AtomicInteger();
        handler.setFilter(record -> {
            refusedLines.incrementAndGet();
            throw Crew.rethrow(new IOException("The log file is full."));
        });
        try (Store store = Store.builder().directory(root).checkpointAfter(1000).open()) {
            Path obstacle = Files.createDirectory(root.resolve("0000000002.log"));
            table(store, "t")
                    .putAll(LongStream.range(0, 200).boxed().collect(Collectors.toMap(key -> key, key -> key)));
            while (store.stats().checkpointFailures() == 0) {
                Thread.sleep(10);
            }
            Files.delete(obstacle);
            while (store.stats().checkpoints() == 0) {
                Thread.sleep(10);
            }
            assertThat(refusedLines).hasPositiveValue();
            store.verify();
        }
    }

    @Test
    void aFollowerReportsItsLostSupplierInOneLineEachTime() throws Exception {
        try (Store store = Store.builder().open();
                Store copy = Store.builder().open()) {
            table(store, "a\nb").put(1L, 1L);
            SupplyServer server = SupplyServer.builder(store).start();
            try (Transfer transfer = Transfer.builder(copy, server.address(), "a\nb")
                    .follow(true)
                    .timeout(Duration.ofSeconds(1))
                    .start()) {
                transfer.await(WAIT);
                lines.clear(); // So short a timeout can pass on a busy machine.
                server.close();
                assertThat(lines.take())
                        .startsWith("WARNING dev.shardleaf.transfer Transfer a b-")
                        .contains("keep trying");
                assertThat(lines.take()).contains("has ended. Gave up on supplier");
            }
        }
    }

    @Test
    void aSupplierSaysWhyItStopped() throws Exception {
        try (Store store = Store.builder().open();
                Store copy = Store.builder().open();
                SupplyServer server = SupplyServer.builder(store).start()) {
            table(store, "t").put(1L, 1L);
            try (Transfer transfer =
                    Transfer.builder(copy, server.address(), "t").follow(true).start()) {
                transfer.await(WAIT);
                store.dropTable("t");
                assertThat(transfer.completion()).failsWithin(WAIT);
            }
        }
        assertThat(lines)
                .anyMatch(
                        line -> line.matches("WARNING dev.shardleaf.supply Stopped supplying transfer t-.*dropped.*"));
        lines.clear();
    }

    @Test
    void aBurstOfWrongTokensIsReportedOnce() throws Exception {
        try (Store store = Store.builder().open();
                Store copy = Store.builder().open();
                SupplyServer server = SupplyServer.builder(store).token("right").start()) {
            for (int i = 0; i < 3; i++) {
                assertThatThrownBy(Transfer.builder(copy, server.address(), "t").token("hunter2")::start)
                        .isInstanceOf(TransferException.class);
            }
            assertThat(lines.take())
                    .startsWith("WARNING dev.shardleaf.supply Sent a peer away")
                    .contains("token")
                    .doesNotContain("hunter2");
        }
    }

    private static Table<Long, Long> table(Store store, String name) {
        return store.table(name, Codecs.LONG, Codecs.LONG);
    }
}
