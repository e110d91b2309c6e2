package dev.shardleaf.durability.internal;

import java.util.List;

/** What a directory holds of one partition. Guarded as its {@link Contents} is. */
public final class StoredPartition {
    static final long[] NO_LINEAGE = {};

    final int table;
    final int number;

    StoredState state;
    long position;
    long sealedFor;
    long nextId;
    long[] lineage = NO_LINEAGE;

    /** Immutable. The first {@link #baseRuns} of them come before all of the partition's rows in the log. */
    List<StoredRun> runs = List.of();

    int baseRuns;

    /** How often the log has reset the partition. Rows that were logged before the last reset are ignored. */
    int resets;

    /** Whether the next checkpoint is to write the partition, as it must if the log has rows of it. */
    boolean changed;

    long loggedBytes;

    StoredPartition(int table, int number, StoredState state) {
        this.table = table;
        this.number = number;
        this.state = state;
    }

    public int table() {
        return table;
    }

    public int number() {
        return number;
    }

    public StoredState state() {
        return state;
    }

    public long position() {
        return position;
    }

    public long sealedFor() {
        return sealedFor;
    }

    public long nextId() {
        return nextId;
    }

    public long[] lineage() {
        return lineage.clone();
    }

    /** Returns the runs that come before all of the partition's rows in the log. */
    public List<StoredRun> baseRuns() {
        return runs.subList(0, baseRuns);
    }

    public boolean hasLoggedRows() {
        return changed;
    }

    /** Returns the bytes of the rows that a {@link Survey} found to follow the base runs. */
    public long loggedBytes() {
        return loggedBytes;
    }

    /** Returns the bytes of the runs that may repeat a key, of their own or of an earlier run. */
    long repeatingBytes() {
        return runs.isEmpty() || !runs.get(0).distinct()
                ? runBytes()
                : runBytes() - runs.get(0).bytes();
    }

    long runBytes() {
        return runs.stream().mapToLong(StoredRun::bytes).sum();
    }
}
