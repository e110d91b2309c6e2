package dev.shardleaf.durability.internal;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a directory holds of one table. Guarded as its {@link Contents} is. */
public final class StoredTable {
    private final int id;
    private final String name;
    Map<String, String> properties;
    private final StoredState initialState;
    private @Nullable StoredPartition[] partitions = {};

    StoredTable(int id, String name, Map<String, String> properties, StoredState initialState) {
        this.id = id;
        this.name = name;
        this.properties = properties;
        this.initialState = initialState;
    }

    public int id() {
        return id;
    }

    public String name() {
        return name;
    }

    /** Returns the table's definition, which is empty if a salvage could not find it. */
    public Map<String, String> properties() {
        return properties;
    }

    public StoredState initialState() {
        return initialState;
    }

    /** Returns the partitions that an entry has named. */
    public List<StoredPartition> partitions() {
        return Arrays.stream(partitions).filter(Objects::nonNull).toList();
    }

    @Nullable
    StoredPartition find(int number) {
        return number < partitions.length ? partitions[number] : null;
    }

    StoredPartition partition(int number) {
        StoredPartition partition = find(number);
        if (partition == null) {
            if (number >= partitions.length) {
                partitions = Arrays.copyOf(partitions, Math.max(number + 1, 2 * partitions.length));
            }
            partition = new StoredPartition(id, number, initialState);
            partitions[number] = partition;
        }
        return partition;
    }
}
