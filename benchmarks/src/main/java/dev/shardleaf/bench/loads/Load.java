package dev.shardleaf.bench.loads;

import dev.shardleaf.AppenderOptions;

/**
 * One load of an empty table.
 *
 * @param factor how many times its rows an appender reserves
 * @param inTurns whether one thread calls the writers in a seeded random order, as if each had a core
 */
record Load(Workload workload, int writers, int factor, int partitions, boolean inTurns) {
    static final int MANY_WRITERS = 16;

    static Load byOne(Workload workload) {
        return new Load(workload, 1, AppenderOptions.defaults().reserveFactor(), 1, false);
    }

    static Load byMany(Workload workload, int factor) {
        return new Load(workload, MANY_WRITERS, factor, 1, false);
    }

    static Load parse(String command) {
        String[] words = command.split(" ", -1);
        return new Load(
                Workload.valueOf(words[0]),
                Integer.parseInt(words[1]),
                Integer.parseInt(words[2]),
                Integer.parseInt(words[3]),
                Boolean.parseBoolean(words[4]));
    }

    String command() {
        return "%s %s %s %s %b".formatted(workload, writers, factor, partitions, inTurns);
    }

    Load takingTurns() {
        return new Load(workload, writers, factor, partitions, true);
    }

    Load into(int partitionCount) {
        return new Load(workload, writers, factor, partitionCount, inTurns);
    }

    /** The same rows from one writer. */
    Load alone() {
        return byOne(workload).into(partitions);
    }

    String label() {
        return workload.label
                + (workload.reserves() ? ", N = %,d".formatted(factor) : "")
                + (partitions > 1 ? ", %,d partitions".formatted(partitions) : "");
    }
}
