package dev.shardleaf.internal.durable;

import dev.shardleaf.BulkLoad;
import dev.shardleaf.Codecs;
import dev.shardleaf.Cursor;
import dev.shardleaf.Durability;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.internal.LocalStore;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;

/** A store on a {@link FakeDisk}, with no threads of its own. */
public record FakeStore(DurableCatalog catalog, Store store) implements AutoCloseable {
    static final Path DIRECTORY = Path.of("/store").toAbsolutePath();
    static final long MEMORY = 16 << 20;

    static FakeStore open(FakeDisk disk) {
        return open(disk, Durability.SYNCED);
    }

    static FakeStore open(FakeDisk disk, Durability durability) {
        return open(disk, DIRECTORY, durability, MEMORY);
    }

    static FakeStore open(FakeDisk disk, Path directory, Durability durability, long maxMemory) {
        return open(disk, directory, durability, maxMemory, 0);
    }

    public static FakeStore open(FakeDisk disk, Durability durability, long maxMemory, int pageBytes) {
        return open(disk, DIRECTORY, durability, maxMemory, pageBytes);
    }

    private static FakeStore open(FakeDisk disk, Path directory, Durability durability, long maxMemory, int pageBytes) {
        DirectorySettings settings =
                new DirectorySettings(disk, directory, false, durability, Duration.ofHours(1), 1 << 20, false);
        DurableCatalog catalog = DurableCatalog.open(settings, maxMemory, pageBytes);
        return new FakeStore(catalog, new LocalStore(catalog));
    }

    /** Returns the rows of table {@code t} in a copy of the disk, after checking the store. */
    static Map<Long, String> rowsIn(FakeDisk disk) {
        try (FakeStore reopened = open(disk)) {
            reopened.store.verify();
            return reopened.rows();
        }
    }

    Table<Long, String> table() {
        return store.table("t", Codecs.LONG, Codecs.STRING);
    }

    Table<Long, String> table(int partitions) {
        return store.table(
                "t", Codecs.LONG, Codecs.STRING, TableOptions.defaults().partitions(partitions));
    }

    Map<Long, String> rows() {
        return rowsOf(table().scan());
    }

    static Map<Long, String> rowsOf(Cursor<Long, String> scan) {
        Map<Long, String> rows = new TreeMap<>();
        try (scan) {
            while (scan.next()) {
                rows.put(scan.key(), scan.value());
            }
        }
        return rows;
    }

    static void bulkLoad(Table<Long, String> table, Map<Long, String> rows) {
        try (BulkLoad<Long, String> load = table.bulkLoad(BulkLoad.OnDuplicate.LAST)) {
            try (BulkLoad.Writer<Long, String> writer = load.writer()) {
                rows.forEach(writer::put);
            }
            load.commit();
        }
    }

    /** Returns the keys of a range, each with a value of this length. */
    static Map<Long, String> rows(long from, long to, int valueLength) {
        Map<Long, String> rows = new TreeMap<>();
        for (long key = from; key < to; key++) {
            rows.put(key, String.valueOf((char) ('a' + key % 26)).repeat(valueLength));
        }
        return rows;
    }

    @Override
    public void close() {
        store.close();
    }
}
