package dev.shardleaf.bench.live;

import dev.shardleaf.Batch;
import dev.shardleaf.Codecs;
import dev.shardleaf.PartitionState;
import dev.shardleaf.PartitionStateException;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.bench.harness.Forked;
import dev.shardleaf.bench.harness.Keys;
import dev.shardleaf.bench.harness.SizeRange;
import dev.shardleaf.bench.harness.Values;
import dev.shardleaf.rebalance.SupplyServer;
import dev.shardleaf.rebalance.Transfer;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The JVM that holds the data, and puts a load on it when told to. */
public final class SupplierNode {
    static final SizeRange VALUE_SIZES = new SizeRange(140, 240);

    private static final int LOAD_BATCH = 10_000;
    private static final long READ_ALONE_MILLIS = 700;
    private static final long WATCH_NAP_NANOS = 100_000;

    private final Store store = Store.builder().open();
    private final SupplyServer server = SupplyServer.builder(store).start();
    private final Table<Long, byte[]> table;
    private final int entries;
    private final int partitions;
    private @Nullable SteadyLoad load;

    private SupplierNode(int entries, int partitions) {
        this.entries = entries;
        this.partitions = partitions;
        table = store.table(
                DemanderNode.TABLE,
                Codecs.LONG,
                Codecs.BYTES,
                TableOptions.defaults().partitions(partitions));
        Batch<Long, byte[]> batch = table.newBatch();
        for (int index = 0; index < entries; index++) {
            long key = Keys.at(index);
            batch.put(key, Values.fill(new byte[VALUE_SIZES.sizeOf(key)], key, Values.LOADED));
            if ((index + 1) % LOAD_BATCH == 0 || index == entries - 1) {
                table.write(batch);
                batch.clear();
            }
        }
    }

    public static void main(String[] args) {
        Forked.run(() -> {
            SupplierNode node = new SupplierNode(Integer.parseInt(args[0]), Integer.parseInt(args[1]));
            Forked.report(Map.of("port", (double) node.server.address().getPort()));
            Forked.serve(command -> {
                String[] words = command.split(" ", -1);
                return node.answer(words[0], Integer.parseInt(words[1]));
            });
        });
    }

    private Map<String, Double> answer(String command, int perSecond) throws InterruptedException {
        switch (command) {
            case "rest" -> load = null;
            case "write" -> load = new SteadyLoad(perSecond, this::put);
            case "read" -> load = new SteadyLoad(perSecond, this::get);
            case "stop" -> {
                return load == null ? Map.of() : load.stop();
            }
            case "read-alone" -> {
                SteadyLoad reads = new SteadyLoad(perSecond, this::get);
                Thread.sleep(READ_ALONE_MILLIS);
                return reads.stop();
            }
            case "hand-off" -> {
                return handOff(perSecond);
            }
            case "digest" -> {
                return DemanderNode.digestOf(table);
            }
            default -> throw new IllegalArgumentException(command);
        }
        return Map.of();
    }

    private void put(long draw) {
        long key = Keys.at(Keys.pick(draw, entries));
        try {
            table.put(key, Values.fill(new byte[VALUE_SIZES.sizeOf(key)], key, (int) draw));
        } catch (PartitionStateException sealed) {
            // A host would send it to the new owner.
        }
    }

    private void get(long draw) {
        long key = Keys.at(Keys.pick(draw, entries));
        byte[] value = table.get(key);
        if (value == null || value.length != VALUE_SIZES.sizeOf(key)) {
            throw new IllegalStateException("Key " + key + " has lost its value.");
        }
    }

    /** Hands off to a second store in this JVM, so that one clock sees both ends of a pause, and then owns again. */
    private Map<String, Double> handOff(int writesPerSecond) {
        try (Store second = Store.builder().open();
                Transfer transfer = Transfer.builder(second, server.address(), DemanderNode.TABLE)
                        .follow(true)
                        .start()) {
            Table<Long, byte[]> copy = second.table(DemanderNode.TABLE, Codecs.LONG, Codecs.BYTES);
            SteadyLoad writes = new SteadyLoad(writesPerSecond, this::put);
            transfer.await(DemanderNode.PATIENCE);
            long startedAt = System.nanoTime();
            CompletableFuture<Void> handoff = CompletableFuture.runAsync(
                    () -> transfer.handoff(DemanderNode.PATIENCE), task -> new Thread(task).start());
            long[] pauses = watchPauses(copy, startedAt, handoff);
            handoff.join();
            writes.stop();
            for (int partition = 0; partition < partitions; partition++) {
                table.partition(partition).own();
            }
            Arrays.sort(pauses);
            return Map.of(
                    "p50", SteadyLoad.percentile(pauses, 0.5) / 1e6,
                    "p99", SteadyLoad.percentile(pauses, 0.99) / 1e6,
                    "max", SteadyLoad.percentile(pauses, 1) / 1e6);
        }
    }

    /**
     * Times each partition from the last look that found the source still owning to the first that found the copy
     * owning. So a late look only ever makes a pause seem longer. Partitions are handed off in ascending order.
     */
    private long[] watchPauses(Table<Long, byte[]> copy, long startedAt, CompletableFuture<Void> handoff) {
        long[] pauses = new long[partitions];
        long previousLook = startedAt;
        for (int sealed = 0, owned = 0; owned < partitions && !handoff.isCompletedExceptionally(); ) {
            long look = System.nanoTime();
            while (sealed < partitions && table.partition(sealed).state() == PartitionState.RENTING) {
                pauses[sealed++] = -previousLook;
            }
            while (owned < sealed && copy.partition(owned).state() == PartitionState.OWNING) {
                pauses[owned++] += System.nanoTime();
            }
            previousLook = look;
            LockSupport.parkNanos(WATCH_NAP_NANOS);
        }
        return pauses;
    }
}
