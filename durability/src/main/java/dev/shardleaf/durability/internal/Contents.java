package dev.shardleaf.durability.internal;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a directory holds, apart from the rows themselves: the result of applying the entries of its manifest and its
 * log. While the log is open for writing, the append lock guards this object.
 */
public final class Contents implements EntryReader.Handler {
    private final Map<String, String> settings = new TreeMap<>();
    private final Map<Integer, StoredTable> tables = new TreeMap<>();
    private int lastTableId;
    private boolean inventsTables;
    private boolean hasInvented;
    private @Nullable StoredTable lastFound;

    /** The size of the changed partitions' runs, which is about what a checkpoint would write again. */
    private volatile long changedBytes;

    /**
     * Returns contents for a salvage, which accept entries for a table whose creation was lost, and give it no
     * properties.
     */
    static Contents forgiving() {
        Contents contents = new Contents();
        contents.inventsTables = true;
        return contents;
    }

    public Map<String, String> settings() {
        return Collections.unmodifiableMap(settings);
    }

    public List<StoredTable> tables() {
        return List.copyOf(tables.values());
    }

    public List<StoredPartition> partitions() {
        return tables.values().stream()
                .flatMap(table -> table.partitions().stream())
                .toList();
    }

    /** Returns whether an entry has named a table whose creation was lost, even if it was then dropped. */
    boolean hasInventedTables() {
        return hasInvented;
    }

    int nextTableId() {
        return lastTableId + 1;
    }

    long changedBytes() {
        return changedBytes;
    }

    /** Returns the partitions that a checkpoint writes, if it is to leave these files of rows with no run. */
    List<StoredPartition> toRewrite(Set<Long> filesToEmpty) {
        return partitions().stream()
                .filter(stored ->
                        stored.changed || stored.runs.stream().anyMatch(run -> filesToEmpty.contains(run.file())))
                .toList();
    }

    /** Returns the files with a run that may hold rows which have since been replaced or removed. */
    Set<Long> filesWithStaleRows() {
        return partitions().stream()
                .filter(stored -> stored.changed || stored.repeatingBytes() > 0)
                .flatMap(stored -> stored.runs.stream().map(StoredRun::file))
                .collect(Collectors.toSet());
    }

    Stream<StoredRun> runs() {
        return partitions().stream().flatMap(partition -> partition.runs.stream());
    }

    /** Makes the calls that would build these contents anew. */
    void describeTo(EntryHandler out) {
        settings.forEach(out::setting);
        for (StoredTable table : tables.values()) {
            out.table(table.id(), table.name(), table.properties(), table.initialState());
            for (StoredPartition partition : table.partitions()) {
                out.state(table.id(), partition.number, partition.state, partition.position, partition.sealedFor);
                if (partition.lineage.length > 0) {
                    out.lineage(table.id(), partition.number, partition.lineage);
                }
                if (partition.nextId != 0) {
                    out.nextId(table.id(), partition.number, partition.nextId);
                }
                partition.runs.forEach(run -> out.run(table.id(), partition.number, run));
            }
        }
    }

    @Override
    public void setting(String name, String value) {
        settings.put(name, value);
    }

    @Override
    public void table(int table, String name, Map<String, String> properties, StoredState initialState) {
        if (tables.containsKey(table)) {
            throw new IllegalArgumentException("table " + table + " is created twice");
        }
        tables.put(table, new StoredTable(table, name, properties, initialState));
        lastTableId = Math.max(lastTableId, table);
    }

    @Override
    public void properties(int table, Map<String, String> properties) {
        require(table).properties = properties;
    }

    @Override
    public void dropTable(int table) {
        require(table).partitions().forEach(partition -> setChanged(partition, false));
        tables.remove(table);
        lastFound = null;
    }

    @Override
    public void rows(int table, int partition, long position, byte[] bytes, int offset, int length) {
        StoredPartition stored = partition(table, partition);
        stored.loggedBytes += length;
        rows(stored, position);
    }

    void rows(StoredPartition partition, long position) {
        partition.position = position;
        setChanged(partition, true);
    }

    @Override
    public void state(int table, int partition, StoredState state, long position, long sealedFor) {
        StoredPartition stored = partition(table, partition);
        stored.state = state;
        stored.position = position;
        stored.sealedFor = sealedFor;
        if (state == StoredState.EVICTED) {
            stored.lineage = StoredPartition.NO_LINEAGE;
        }
    }

    @Override
    public void lineage(int table, int partition, long[] words) {
        partition(table, partition).lineage = words;
    }

    @Override
    public void reset(int table, int partition) {
        StoredPartition stored = partition(table, partition);
        setChanged(stored, false);
        stored.runs = List.of();
        stored.baseRuns = 0;
        stored.loggedBytes = 0;
        stored.resets++;
    }

    @Override
    public void run(int table, int partition, StoredRun run) {
        StoredPartition stored = partition(table, partition);
        setRuns(stored, Stream.concat(stored.runs.stream(), Stream.of(run)).toList());
        stored.baseRuns += stored.changed ? 0 : 1;
        stored.loggedBytes += stored.changed ? run.bytes() : 0;
    }

    @Override
    public void nextId(int table, int partition, long nextId) {
        partition(table, partition).nextId = nextId;
    }

    void setChanged(StoredPartition partition, boolean changed) {
        if (partition.changed != changed) {
            partition.changed = changed;
            addChangedBytes(changed ? partition.runBytes() : -partition.runBytes());
        }
    }

    void setRuns(StoredPartition partition, List<StoredRun> runs) {
        long before = partition.runBytes();
        partition.runs = runs;
        addChangedBytes(partition.changed ? partition.runBytes() - before : 0);
    }

    StoredPartition partition(int table, int number) {
        return require(table).partition(number);
    }

    boolean has(int table) {
        return (lastFound != null && lastFound.id() == table) || tables.containsKey(table);
    }

    private StoredTable require(int table) {
        StoredTable found = lastFound != null && lastFound.id() == table ? lastFound : tables.get(table);
        if (found == null) {
            if (!inventsTables) {
                throw new IllegalArgumentException("there is no table " + table);
            }
            hasInvented = true;
            table(table, "salvaged-" + table, Map.of(), StoredState.OWNING);
            return require(table);
        }
        lastFound = found;
        return found;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // One thread writes at a time.
    private void addChangedBytes(long bytes) {
        changedBytes += bytes;
    }
}
