package dev.shardleaf.rebalance.stress;

import dev.shardleaf.FailingPages;
import dev.shardleaf.Race;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** One seed's life of a cluster. Every run of a seed takes the same steps. Only odd seeds have races, whose outcomes may differ. */
final class Round {
    static final int STEPS = 300;
    static final int LANES = 3;

    private static final int STEPS_IN_A_RACE = 12;
    private static final int STEPS_BETWEEN_CHECKS = 25;

    private final long seed;
    private final SplittableRandom random;
    private final Setup setup;
    private int stepNumber;
    private String doing = "opening";

    Round(long seed) {
        this.seed = seed;
        random = new SplittableRandom(seed);
        setup = Setup.random(seed, random);
    }

    /** Takes so many steps. A replay prints each, and checks everything after it, which finds the first that goes wrong. */
    void run(int steps, boolean replay, Tally tally) throws Exception {
        try (Cluster cluster = new Cluster(setup, tally)) {
            while (stepNumber < steps) {
                stepNumber++;
                boolean crashed = step(cluster, random.split());
                if (replay) {
                    System.out.println(this);
                }
                boolean refused = cluster.pollDiskRefused();
                if (replay || crashed || refused || stepNumber % STEPS_BETWEEN_CHECKS == 0) {
                    cluster.check();
                }
            }
            cluster.finish();
        }
    }

    int stepNumber() {
        return stepNumber;
    }

    Setup setup() {
        return setup;
    }

    /** Has the owner of some partition take a step, perhaps short of pages. Returns whether a node crashed meanwhile. */
    private boolean step(Cluster cluster, SplittableRandom dice) throws Exception {
        Node node = cluster.ownerOf(dice.nextInt(setup.partitions()));
        Node victim = dice.nextInt(20) > 0 ? null : dice.nextInt(4) > 0 ? node : cluster.other(node);
        boolean races = seed % 2 != 0 && dice.nextInt(10) == 0;
        boolean starves = setup.tight() && dice.nextInt(20) == 0;
        Step step = Step.ANY.get(dice.nextInt(Step.ANY.size()));
        if (setup.diskFills()) {
            fillOrFreeDisks(cluster, dice);
        }
        doing = (races ? "a race" : step) + " on " + node + (starves ? ", starved" : "")
                + (node.diskIsShort() ? ", short of disk" : "")
                + (victim == null ? "" : ", and a crash of " + victim);

        if (victim != null) {
            victim.crashAfter(dice.nextInt(races ? 40 : 1 << dice.nextInt(5)), dice.split());
        }
        try (var pages = FailingPages.after(node.store(), starves ? dice.nextInt(20) : Long.MAX_VALUE)) {
            if (races) {
                race(cluster, node, dice);
            } else {
                step.takeAs(Client.alone(cluster, node, dice.split()));
            }
        }
        if (victim != null) {
            cluster.recover(victim, dice);
        }
        cluster.takeStock();
        return victim != null;
    }

    private static void fillOrFreeDisks(Cluster cluster, SplittableRandom dice) {
        for (Node node : cluster.nodes) {
            if (dice.nextInt(30) > 0) {
                continue;
            }
            if (node.diskIsShort()) {
                node.freeDisk();
            } else {
                node.fillDisk(dice);
            }
        }
    }

    /** A client stops at a crash, so that at most one change of each key is in doubt. */
    private static void race(Cluster cluster, Node node, SplittableRandom dice) throws Exception {
        cluster.tally.count(Tally.Event.RACE);
        List<Client> clients = IntStream.range(0, LANES)
                .mapToObj(lane -> new Client(cluster, node, dice.split(), lane, LANES))
                .toList();
        new Race()
                .workers(LANES, lane -> {
                    Client client = clients.get(lane);
                    for (int i = 0; i < STEPS_IN_A_RACE && !node.hasCrashed(); i++) {
                        client.oneOf(Step.RACING).takeAs(client);
                    }
                })
                .finish();
    }

    @Override
    public String toString() {
        return "Seed %d, step %d: %s".formatted(seed, stepNumber, doing);
    }
}
