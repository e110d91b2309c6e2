package dev.shardleaf.bench.loads;

/** What each call of a writer does. */
enum Workload {
    SINGLE_APPENDS("Single appends"),
    BATCH_APPENDS("Batches of 1,000"),
    MIXED_APPENDS("Singles and batches of up to 2,000"),
    TABLE_APPENDS("`table.append`"),
    BLOCKS_SINGLY("Own blocks of 1,000, put singly"),
    BLOCKS_IN_TENTHS("Own blocks of 1,000, in batches of 100"),
    BLOCKS_WHOLE("Own blocks of 1,000, each one batch"),
    ASCENDING("Ascending"),
    DESCENDING("Descending"),
    ASCENDING_INSIDE("Ascending, between other keys"),
    DESCENDING_INSIDE("Descending, between other keys"),
    ASCENDING_BATCHES_INSIDE("Ascending batches of 100, between other keys"),
    DESCENDING_BATCHES_INSIDE("Descending batches of 100, between other keys"),
    RANDOM("Random"),
    RANDOM_BATCHES("Random, in batches of 1,000");

    final String label;

    Workload(String label) {
        this.label = label;
    }

    boolean reserves() {
        return this == SINGLE_APPENDS || this == BATCH_APPENDS || this == MIXED_APPENDS;
    }
}
