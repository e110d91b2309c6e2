package dev.shardleaf.rebalance.simulation;

import static dev.shardleaf.PartitionState.BACKUP;
import static dev.shardleaf.PartitionState.MOVING;
import static dev.shardleaf.PartitionState.OWNING;
import static dev.shardleaf.PartitionState.RENTING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.Codecs;
import dev.shardleaf.IndexKind;
import dev.shardleaf.PartitionState;
import dev.shardleaf.Store;
import dev.shardleaf.StoreFullException;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.internal.transfer.Mode;
import dev.shardleaf.internal.transfer.TransferStore;
import dev.shardleaf.internal.transfer.TransferTable;
import dev.shardleaf.rebalance.TransferProgress;
import dev.shardleaf.rebalance.internal.demand.Demander;
import dev.shardleaf.rebalance.internal.demand.DemanderSettings;
import dev.shardleaf.rebalance.internal.supply.Supplier;
import dev.shardleaf.rebalance.internal.supply.SupplierSettings;
import dev.shardleaf.rebalance.internal.transport.Dialer;
import dev.shardleaf.rebalance.internal.wire.ChunkPool;
import dev.shardleaf.rebalance.internal.wire.Token;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * Both state machines on real stores, in one thread and on a simulated clock. First come writes and faults, with the
 * copy checked against the model as it goes. Then the faults stop, and the transfer must finish.
 */
final class Simulation implements AutoCloseable {
    private static final int TIMEOUT_MILLIS = 4000;
    private static final int MAX_CALM_STEPS = 20_000;
    private static final long[] RATES = {2_000, 20_000, 2_000_000, Long.MAX_VALUE};
    private static final double[] FAULT_RATES = {0, 0.02, 0.1, 0.3};
    private static final String FILLER = "filler";

    /** What faults can lead to. Neither machine may ever find the other breaking the protocol. */
    private static final String EXPECTED_FAILURES = "The transfer was closed.*|.*times in vain.*|(Gave up [^:]*: [^.?]*"
            + "(cut|silent|checksum|came after|never came|not Shardleaf|closed|connection|behind)[^.?]*[.?] ?)+";

    private final SplittableRandom random;
    private final ChunkPool chunks;
    private final Map<String, Long> tally;
    private final Network network;
    private final Store sourceStore;
    private final Store copyStore;
    private final List<Host> hosts = new ArrayList<>();
    private final int partitions;
    private final boolean follow;
    private final Supplier[] suppliers;
    private final BitSet wanted = new BitSet();
    private final List<Runnable> promises = new ArrayList<>();
    private Demander demander;
    private CompletableFuture<Void> handoff;
    private boolean wasFull;
    private boolean calm;

    /** Adds to {@code tally} how often each interesting thing happened. */
    Simulation(long seed, ChunkPool chunks, Map<String, Long> tally) {
        this.chunks = chunks;
        this.tally = tally;
        random = new SplittableRandom(seed);
        network = new Network(random);
        partitions = 1 + random.nextInt(5);
        follow = random.nextInt(3) > 0;
        IndexKind index = seed % 3 == 2 ? IndexKind.HASH : IndexKind.TREE;
        int pageBytes = index == IndexKind.HASH ? 512 : 4096; // So that buckets split and merge under the scans.
        sourceStore = Store.builder().pageSize(pageBytes).maxMemory(16 << 20).open();
        copyStore = Store.builder().pageSize(pageBytes).maxMemory(5 << 20).open();
        TableOptions options = TableOptions.defaults().partitions(partitions).index(index);
        for (int table = random.nextInt(3) / 2; table >= 0; table--) {
            hosts.add(new Host(sourceStore, copyStore, "table " + table, options, random));
        }
        suppliers = new Supplier[1 + random.nextInt(2)];
        for (int i = 0; i < suppliers.length; i++) {
            startSupplier(i);
        }
        wanted.set(0, partitions);
    }

    void run() {
        startDemander();
        network.faultRate(FAULT_RATES[random.nextInt(FAULT_RATES.length)]);
        for (int steps = random.nextInt(600); steps > 0 && !isFinished(); steps--) {
            disturb();
            step();
        }
        calm = true;
        network.faultRate(0);
        copyStore.dropTable(FILLER);
        demander.throttle(Long.MAX_VALUE);
        for (int steps = 0; !isFinished(); steps++) {
            assertThat(steps).as("steps without a fault").isLessThan(MAX_CALM_STEPS);
            askForHandoff();
            step();
        }
        countProgress();
        tally.merge("patches", network.patches(), Long::sum);
        for (Host host : hosts) {
            for (int partition = 0; partition < partitions; partition++) {
                assertThat(host.copy.partition(partition).state()).isEqualTo(OWNING);
                assertThat(host.source.partition(partition).state()).isEqualTo(follow ? RENTING : OWNING);
                checkComplete(host, partition);
            }
        }
    }

    private boolean isFinished() {
        return wanted.isEmpty() || succeeded(demander.completion());
    }

    private boolean isRunning() {
        return succeeded(demander.started()) && !demander.completion().isDone();
    }

    private static boolean succeeded(CompletableFuture<Void> future) {
        return future.isDone() && !future.isCompletedExceptionally();
    }

    private void step() {
        Host host = hosts.get(random.nextInt(hosts.size()));
        if (random.nextInt(calm ? 20 : 2) == 0) {
            host.writeSomething();
        }
        mirror(host, handoff != null ? Integer.MAX_VALUE : random.nextInt(3));
        network.passMillis(random.nextInt(30));
        for (Supplier supplier : suppliers) {
            supplier.poll();
        }
        demander.poll();
        hosts.forEach(Host::noteShownWrites);
        network.deliverSome();
        promises.forEach(Runnable::run);
        if (isRunning()) {
            checkPartition(random.nextInt(partitions));
        } else if (demander.completion().isCompletedExceptionally()) {
            recover();
        }
    }

    private void mirror(Host host, int writes) {
        try {
            host.mirror(isRunning() ? writes : 0);
        } catch (StoreFullException e) {
            demander.close(); // The host has broken its promise to send every write, so it must start over.
        }
    }

    private void disturb() {
        int choice = random.nextInt(1000);
        if (choice < 4) {
            int supplier = random.nextInt(suppliers.length);
            network.cutAll(random.nextBoolean());
            suppliers[supplier].close();
            startSupplier(supplier);
        } else if (choice < 7) {
            if (random.nextBoolean()) {
                network.cutAll(random.nextBoolean());
            }
            demander.close();
        } else if (choice < 9) {
            network.stall(random.nextInt(2 * TIMEOUT_MILLIS));
        } else if (choice < 10) {
            fillDemander();
        } else if (choice < 30) {
            demander.throttle(RATES[random.nextInt(RATES.length)]);
        } else if (choice < 34) {
            askForHandoff();
        } else if (choice < 40 && handoff != null) {
            handoff.complete(null); // Its caller has timed out.
        } else if (choice < 60 && handoff != null) {
            unsealDuringACut();
        } else if (choice < 80 && follow && isRunning()) {
            awaitBackup();
        }
    }

    /** A host that has lost touch with the demander takes back what it had sealed and the demander does not own. */
    private void unsealDuringACut() {
        network.cutAll(false);
        for (int partition = 0; partition < partitions; partition++) {
            for (Host host : hosts) {
                if (host.copy.partition(partition).state() == BACKUP) {
                    host.takeBack(partition);
                }
            }
        }
    }

    private void fillDemander() {
        wasFull = true;
        Table<Integer, byte[]> filler = copyStore.table(FILLER, Codecs.INT, Codecs.BYTES);
        for (int bytes = 1 << 20; bytes > 1000; ) {
            try {
                filler.put((int) filler.size(), new byte[bytes]);
            } catch (StoreFullException e) {
                bytes /= 4;
            }
        }
    }

    private void askForHandoff() {
        if (handoff != null) {
            assertThat(handoff).as("a handoff of a drained copy").isNotCompletedExceptionally();
        }
        if (follow && isRunning() && (handoff == null || handoff.isDone())) {
            hosts.forEach(host -> mirror(host, Integer.MAX_VALUE));
            handoff = new CompletableFuture<>();
            demander.handoff(handoff);
        }
    }

    /** Whichever way a caller learns that the copy has a position, it must have it. */
    private void awaitBackup() {
        Host host = hosts.get(random.nextInt(hosts.size()));
        int partition = random.nextInt(partitions);
        long position = host.source.partition(partition).position();
        CompletableFuture<Void> applied = new CompletableFuture<>();
        if (random.nextBoolean()) {
            demander.catchUp(applied);
        } else {
            TransferTable table = new TransferStore(sourceStore).find(host.source.name());
            suppliers[0].awaitBackups(table, partition, position, 1, applied);
        }
        promises.add(() -> {
            if (succeeded(applied)) {
                assertThat(host.copy.partition(partition).position()).isGreaterThanOrEqualTo(position);
                tally.put("promises kept", 1L);
            }
        });
    }

    private void checkPartition(int partition) {
        List<PartitionState> states = hosts.stream()
                .map(host -> host.copy.partition(partition).state())
                .toList();
        if (states.contains(OWNING)) {
            assertThat(states).containsOnly(OWNING);
        }
        for (Host host : hosts) {
            if (host.copy.partition(partition).state() != MOVING) {
                checkComplete(host, partition);
            }
        }
    }

    private void checkComplete(Host host, int partition) {
        if (host.copy.partition(partition).state() == BACKUP) {
            host.checkBackup(partition);
        } else if (follow) {
            assertThat(host.source.partition(partition).state()).isEqualTo(RENTING);
            host.checkHandedOff(partition);
        } else {
            host.checkCompleteCopy(partition);
        }
    }

    /** Does what a host does after a failed transfer: unseals what was not taken over, and pulls it again. */
    private void recover() {
        checkFailure();
        countProgress();
        copyStore.verify();
        for (int partition = 0; partition < partitions; partition++) {
            for (Host host : hosts) {
                assertThat(host.copy.partition(partition).state()).isNotEqualTo(MOVING);
                if (host.source.partition(partition).state() == RENTING
                        && host.copy.partition(partition).state() == OWNING) {
                    wanted.clear(partition);
                } else if (!wasFull) { // A full store may have applied half of a batch.
                    host.checkAfterFailure(partition, succeeded(demander.started()));
                }
            }
        }
        copyStore.dropTable(FILLER);
        wasFull = false;
        if (handoff != null) {
            restartSuppliers(); // Or a SEAL that is still on its way could undo the host's own().
            wanted.stream().forEach(partition -> hosts.forEach(host -> host.takeBack(partition)));
        }
        if (!wanted.isEmpty()) {
            startDemander();
        }
    }

    private void checkFailure() {
        try {
            demander.completion().join();
        } catch (CompletionException e) {
            Throwable failure = e.getCause();
            if (failure.getCause() instanceof StoreFullException) {
                tally.merge("full demanders", 1L, Long::sum);
            } else {
                assertThat(failure).hasMessageMatching(EXPECTED_FAILURES);
            }
        }
    }

    private void countProgress() {
        TransferProgress progress = demander.progress();
        tally.merge("resumes", (long) progress.resumes(), Long::sum);
        tally.merge("restarts", (long) Math.max(0, progress.restarts()), Long::sum);
        tally.merge("rows rolled back", progress.rowsRolledBack(), Long::sum);
        tally.merge("changes", progress.changes(), Long::sum);
    }

    private void restartSuppliers() {
        for (int i = 0; i < suppliers.length; i++) {
            suppliers[i].close();
            startSupplier(i);
        }
    }

    private void startSupplier(int index) {
        SupplierSettings settings = new SupplierSettings(Token.NONE, TIMEOUT_MILLIS, 1 << 20, 64);
        suppliers[index] = new Supplier(new TransferStore(sourceStore), settings, network, chunks);
    }

    private void startDemander() {
        handoff = null;
        promises.clear();
        hosts.forEach(Host::noteWhatTheCopyHolds);
        List<Dialer> dialers = new ArrayList<>();
        for (int i = 0; i < suppliers.length; i++) {
            int index = i;
            dialers.add(network.dialer(String.valueOf(i), () -> suppliers[index]));
        }
        DemanderSettings settings = new DemanderSettings(
                random.nextLong(),
                hosts.stream().map(host -> host.source.name()).toList(),
                (BitSet) wanted.clone(),
                follow,
                Mode.REPLACE,
                calm ? Long.MAX_VALUE : RATES[random.nextInt(RATES.length)],
                TIMEOUT_MILLIS,
                Token.NONE,
                null,
                Integer.MAX_VALUE);
        demander = new Demander(new TransferStore(copyStore), settings, dialers, network);
    }

    @Override
    public void close() {
        demander.close();
        for (Supplier supplier : suppliers) {
            supplier.close();
        }
        for (Store store : List.of(sourceStore, copyStore)) {
            try (store) {
                store.verify();
                store.tableNames().forEach(store::dropTable);
                assertThat(store.stats().usedBytes()).isZero();
            }
        }
    }
}
