package dev.shardleaf.bench.bulk;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;

import dev.shardleaf.bench.embedded.SkipListStore;
import dev.shardleaf.bench.harness.Peers;
import dev.shardleaf.bench.harness.Race;
import dev.shardleaf.bench.harness.Setting;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The ordered stores, and Chronicle Map as the fastest unordered one. */
enum Contender implements Race.Entrant {
    SHARDLEAF("Shardleaf"),
    SHARDLEAF_NATIVE("Shardleaf with native access"),
    SHARDLEAF_UNSAFE("Shardleaf on `Unsafe`"),
    LMDB("LMDB"),
    ROCKSDB("RocksDB"),
    MVSTORE("H2 MVStore"),
    SKIPLIST("`ConcurrentSkipListMap`"),
    CHRONICLE("Chronicle Map, unordered");

    private final String title;

    Contender(String title) {
        this.title = title;
    }

    /** Before JDK 22, Shardleaf is on {@code Unsafe} anyway. */
    boolean appliesToThisJdk() {
        return (this != SHARDLEAF_NATIVE && this != SHARDLEAF_UNSAFE)
                || Runtime.version().feature() >= 22;
    }

    @Override
    public String title() {
        return title;
    }

    @Override
    public List<String> jvmFlags() {
        return switch (this) {
            case SHARDLEAF, ROCKSDB -> Setting.jvmFlags("1g");
            case SHARDLEAF_NATIVE -> oursWith("--enable-native-access=ALL-UNNAMED");
            case SHARDLEAF_UNSAFE -> oursWith("-Ddev.shardleaf.internal.unsafe=true");
            case MVSTORE, SKIPLIST -> Setting.jvmFlags("6g");
            case LMDB -> Peers.lmdbFlags();
            case CHRONICLE -> Peers.chronicleFlags();
        };
    }

    BulkStore open(Path directory, int entries) throws ReflectiveOperationException {
        if (this == SHARDLEAF_UNSAFE && !MEMORY.getClass().getSimpleName().equals("UnsafeMemory")) {
            throw new IllegalStateException("The switch to Unsafe had no effect. See the class Memory.");
        }
        return switch (this) {
            case SHARDLEAF, SHARDLEAF_NATIVE, SHARDLEAF_UNSAFE -> new ShardleafBulkStore(entries);
            case SKIPLIST -> new SkipListStore();
            case LMDB -> Peers.open("LmdbStore", BulkStore.class, directory);
            case ROCKSDB -> Peers.open("RocksDbStore", BulkStore.class, directory);
            case MVSTORE -> Peers.open("H2Store", BulkStore.class, directory);
            case CHRONICLE -> Peers.openSized("ChronicleStore", BulkStore.class, entries);
        };
    }

    private static List<String> oursWith(String flag) {
        return Stream.concat(SHARDLEAF.jvmFlags().stream(), Stream.of(flag)).toList();
    }
}
