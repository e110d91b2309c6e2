package dev.shardleaf.rebalance.example;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Has four nodes join, leave, be killed and be stopped, one at a time and under writers. Then it checks that every acknowledged write is
 * held twice, and that no two of them disagree about a partition's history.
 */
public final class Drill {
    /** A phase lasts until the cluster is calm, and every partition has then acknowledged this many more writes. */
    private static final int WRITES_PER_PHASE = 5;

    private final Cluster cluster;
    private final Ledger ledger;

    private Drill(Cluster cluster, Ledger ledger) {
        this.cluster = cluster;
        this.ledger = ledger;
    }

    /** Takes no arguments, and prints the nodes' log and throws if a check fails. */
    public static void main(String[] args) throws IOException, InterruptedException {
        Ledger ledger = new Ledger();
        try (Cluster cluster = new Cluster(ledger)) {
            Drill drill = new Drill(cluster, ledger);
            try {
                drill.run();
                drill.check();
            } catch (IOException | RuntimeException e) {
                System.err.print(cluster.log());
                throw e;
            }
        }
    }

    private void run() throws IOException, InterruptedException {
        System.out.printf("%-20s %12s %12s %14s%n", "Event", "Acknowledged", "Unconfirmed", "Longest pause");
        for (String name : Cluster.NAMES) {
            cluster.start(name);
        }
        for (String name : List.of("A", "B", "C")) {
            cluster.node(name).ask("join");
        }
        endPhase("A, B and C start", "A", "B", "C");
        cluster.node("D").ask("join");
        endPhase("D joins", "A", "B", "C", "D");

        cluster.node("A").ask("leave");
        cluster.node("A").exit();
        endPhase("A leaves", "B", "C", "D");
        cluster.start("A").ask("join");
        endPhase("A joins", "A", "B", "C", "D");

        cluster.node("B").kill();
        endPhase("B is killed", "A", "C", "D");
        cluster.start("B").ask("join");
        endPhase("B starts again", "A", "B", "C", "D");

        cluster.node("D").signal("STOP");
        endPhase("D is stopped", "A", "B", "C");
        cluster.node("D").signal("CONT");
        endPhase("D is continued", "A", "B", "C", "D");
    }

    private void check() throws IOException, InterruptedException {
        for (String command : List.of("stop writing", "list")) {
            for (String name : Cluster.NAMES) {
                cluster.node(name).ask(command);
            }
        }
        long lost = ledger.withFewerCopiesThan(1);
        long withoutBackup = ledger.withFewerCopiesThan(ClusterNode.COPIES) - lost;
        long forks = ledger.forks();
        System.out.printf(
                "%d writes were acknowledged: %d are lost, %d have no backup, and they disagree in %d places.%n",
                ledger.total(), lost, withoutBackup, forks);
        if (lost + withoutBackup + forks > 0) {
            throw new IllegalStateException("The cluster has not kept what it acknowledged.");
        }
    }

    private void endPhase(String event, String... members) throws IOException, InterruptedException {
        Instant deadline = Instant.now().plus(NodeProcess.PATIENCE);
        awaitCalm(event, members, deadline);
        long[] before = ledger.counts();
        for (List<Integer> idle = idleSince(before); !idle.isEmpty(); idle = idleSince(before)) {
            pause(deadline, "After '%s', partitions %s acknowledge no writes.".formatted(event, idle));
        }
        awaitCalm(event, members, deadline);
        Ledger.Phase phase = ledger.endPhase();
        System.out.printf(
                "%-20s %12d %12d %11d ms%n", event, phase.acknowledged(), phase.unconfirmed(), phase.pauseMillis());
    }

    /** Waits until the members have one view, of just themselves, and each has done its part of that assignment. */
    private void awaitCalm(String event, String[] members, Instant deadline) throws IOException, InterruptedException {
        while (true) {
            List<String> statuses = new ArrayList<>();
            for (String name : members) {
                statuses.add(cluster.node(name).ask("status"));
            }
            if (Set.copyOf(statuses).size() == 1 && statuses.get(0).startsWith("settled over " + members.length)) {
                return;
            }
            pause(deadline, "After '%s', %s do not settle: %s".formatted(event, List.of(members), statuses));
        }
    }

    private List<Integer> idleSince(long[] before) {
        long[] now = ledger.counts();
        return IntStream.range(0, now.length)
                .filter(partition -> now[partition] < before[partition] + WRITES_PER_PHASE)
                .boxed()
                .toList();
    }

    private static void pause(Instant deadline, String complaint) throws InterruptedException {
        if (Instant.now().isAfter(deadline)) {
            throw new IllegalStateException(complaint);
        }
        Thread.sleep(25);
    }
}
