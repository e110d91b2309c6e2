package dev.shardleaf.rebalance.example;

import dev.shardleaf.ConflictException;
import dev.shardleaf.PartitionStateException;
import dev.shardleaf.rebalance.Replicator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** A thread for each partition, which extends its chain while this node owns it, and prints how each write has fared. */
final class Writers {
    private static final long PAUSE_NANOS = 20_000_000;

    private final Chains chains;
    private final Replicator replicator;
    private final List<Thread> threads;
    private volatile boolean stopped;

    Writers(Chains chains, Replicator replicator) {
        this.chains = chains;
        this.replicator = replicator;
        threads = IntStream.range(0, Chains.PARTITIONS)
                .mapToObj(partition -> new Thread(() -> keepWriting(partition), "writer-" + partition))
                .toList();
    }

    void start() {
        threads.forEach(Thread::start);
    }

    void stop() throws InterruptedException {
        stopped = true;
        for (Thread thread : threads) {
            thread.join();
        }
    }

    private void keepWriting(int partition) {
        while (!stopped) {
            if (replicator.ownerOf(partition).equals(Optional.of(replicator.address()))) {
                write(partition);
            }
            LockSupport.parkNanos(PAUSE_NANOS);
        }
    }

    private void write(int partition) {
        try {
            Link link = chains.extend(partition);
            replicator.replicated(partition).join();
            System.out.println("acknowledged " + link.format());
        } catch (PartitionStateException | ConflictException movedAway) {
            // Nothing was written.
        } catch (CompletionException mayBeLost) {
            System.out.println("unconfirmed " + partition);
        }
    }
}
