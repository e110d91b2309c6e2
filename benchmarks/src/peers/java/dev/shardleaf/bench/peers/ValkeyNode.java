package dev.shardleaf.bench.peers;

import dev.shardleaf.bench.rebalance.Dataset;
import dev.shardleaf.bench.rebalance.Node;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.params.ScanParams;
import redis.clients.jedis.resps.ScanResult;

/** A {@code valkey-server} from the path. A demander is a new one, which becomes a replica by a full sync that touches no disk. */
public final class ValkeyNode implements Node {
    private static final String HOST = "127.0.0.1";
    private static final String SETTINGS = "--rdbcompression no --repl-diskless-sync yes --repl-diskless-sync-delay 0"
            + " --repl-diskless-load swapdb --bind " + HOST;
    private static final int BATCH_KEYS = 1_000;

    private final Path directory;
    private @Nullable Process server;
    private Jedis client = new Jedis(HOST, 0);

    public ValkeyNode(Path directory) {
        this.directory = directory;
    }

    @Override
    public int supply(Dataset dataset) throws IOException {
        int port = start();
        List<byte[]> batch = new ArrayList<>();
        dataset.forEach((key, value) -> {
            if (batch.size() == 2 * BATCH_KEYS) {
                client.mset(batch.toArray(byte[][]::new));
                batch.clear();
            }
            batch.add(ByteBuffer.allocate(Long.BYTES).putLong(key).array());
            batch.add(value);
        });
        client.mset(batch.toArray(byte[][]::new));
        return port;
    }

    @Override
    public Duration demand(int supplierPort) throws IOException {
        start();
        long start = System.nanoTime();
        client.replicaof(HOST, supplierPort);
        while (!client.info("replication").contains("master_link_status:up")) {
            if (System.nanoTime() - start > PATIENCE.toNanos()) {
                throw new IOException("Valkey's sync has not ended in " + PATIENCE + ".");
            }
            LockSupport.parkNanos(5_000_000);
        }
        return Duration.ofNanos(System.nanoTime() - start);
    }

    @Override
    public void forEachLocal(BiConsumer<Long, byte[]> action) {
        ScanResult<byte[]> found = new ScanResult<>(ScanParams.SCAN_POINTER_START_BINARY, List.of());
        do {
            found = client.scan(found.getCursorAsBytes(), new ScanParams().count(BATCH_KEYS));
            List<byte[]> keys = found.getResult();
            List<byte[]> values = keys.isEmpty() ? List.of() : client.mget(keys.toArray(byte[][]::new));
            for (int i = 0; i < keys.size(); i++) {
                action.accept(ByteBuffer.wrap(keys.get(i)).getLong(), values.get(i));
            }
        } while (!found.isCompleteIteration());
    }

    @Override
    public long usedBytes() {
        return Long.parseLong(client.info("memory").replaceFirst("(?s).*used_memory:(\\d+).*", "$1"));
    }

    @Override
    public void stop() {
        client.close();
        if (server != null) {
            server.destroyForcibly().onExit().join();
        }
    }

    private int start() throws IOException {
        int port = LoopbackIgnite.freePort();
        List<String> command = new ArrayList<>(List.of("valkey-server", "--save", "", "--port", "" + port));
        command.addAll(List.of(SETTINGS.split(" ")));
        server = new ProcessBuilder(command)
                .directory(Files.createDirectories(directory).toFile())
                .redirectErrorStream(true)
                .start();
        if (server.inputReader().lines().noneMatch(line -> line.contains("Ready to accept connections"))) {
            throw new IOException("valkey-server did not start.");
        }
        client = new Jedis(HOST, port, (int) PATIENCE.toMillis());
        return port;
    }
}
