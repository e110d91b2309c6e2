package dev.shardleaf.infinispan.example;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.infinispan.Cache;
import org.infinispan.commons.util.Version;

/**
 * Starts three members with two owners for each key. Under writes, one is killed and another joins. Then every write that
 * was acknowledged is read back. This process is member A, and the one that writes.
 */
public final class Failover {
    private static final int WRITES_PER_STAGE = 1000;
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private Failover() {}

    /** Takes no arguments, and throws if anything is lost. */
    public static void main(String[] args) throws IOException, InterruptedException {
        int first = freePort();
        try (Member a = new Member("A", first, first);
                MemberProcess b = new MemberProcess("B", freePort(), first);
                MemberProcess c = new MemberProcess("C", freePort(), first)) {
            await("A, B and C to form a cluster", () -> a.isBalancedOver(3));
            System.out.println("A, B and C are a cluster of Infinispan " + Version.getVersion() + ".");

            try (Writers writers = new Writers(a.cache())) {
                keepWriting(writers);
                c.kill();
                System.out.printf("Killed C after %d writes.%n", writers.writes());
                await("A and B to make up for C", () -> a.isBalancedOver(2));

                try (MemberProcess d = new MemberProcess("D", freePort(), first)) {
                    await("D to get its share", () -> a.isBalancedOver(3));
                    System.out.printf("D has its share after %d writes.%n", writers.writes());
                    keepWriting(writers);
                    writers.stop();
                    System.out.printf(
                            "%d writes were acknowledged, and %d failed.%n", writers.writes(), writers.failures());

                    readBack(a.cache(), writers.acknowledged());
                    long entries = a.cache().size();
                    await(
                            "two copies of each entry",
                            () -> a.verifiedRows() + b.verifiedRows() + d.verifiedRows() == 2 * entries);
                    System.out.printf(
                            "Shardleaf has two copies of %d entries: %d on A, %d on B and %d on D.%n",
                            entries, a.verifiedRows(), b.verifiedRows(), d.verifiedRows());
                }
            }
        }
    }

    private static void readBack(Cache<String, String> cache, Map<String, Optional<String>> acknowledged) {
        Map<String, String> found = cache.getAdvancedCache().getAll(acknowledged.keySet());
        acknowledged.forEach((key, value) -> {
            if (!value.equals(Optional.ofNullable(found.get(key)))) {
                throw new IllegalStateException(
                        "%s should be %s, and is %s.".formatted(key, value.orElse(null), found.get(key)));
            }
        });
        System.out.printf("Read back %d keys, each as its last acknowledged write left it.%n", acknowledged.size());
    }

    private static void keepWriting(Writers writers) throws InterruptedException {
        long goal = writers.writes() + WRITES_PER_STAGE;
        await("more writes", () -> writers.writes() >= goal);
    }

    private static void await(String what, BooleanSupplier condition) throws InterruptedException {
        Instant deadline = Instant.now().plus(PATIENCE);
        while (!condition.getAsBoolean()) {
            if (Instant.now().isAfter(deadline)) {
                throw new IllegalStateException("Gave up waiting for " + what + ".");
            }
            Thread.sleep(50);
        }
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }
}
