package dev.shardleaf.core.internal.row;

import java.io.DataInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The secret hashes by which this process places keys in memory. All derive from one key, which is drawn on first use. Thread-safe. */
public final class Secrets {
    private static final ThreadLocal<Supplier<KeyHasher>> FIXED = new ThreadLocal<>();
    private static final AtomicLong DRAWN = new AtomicLong();

    private static volatile @Nullable KeyedHash root;

    private Secrets() {}

    /** Returns a hash that nothing else has. */
    public static KeyHasher fresh() {
        Supplier<KeyHasher> fixed = FIXED.get();
        return fixed != null ? fixed.get() : root().derive(DRAWN.getAndIncrement());
    }

    /** For tests: whatever this thread creates during the action gets this hash in place of a fresh one. Calls do not nest. */
    public static <T> T fixedTo(KeyHasher hasher, Supplier<T> action) {
        return drawingFrom(() -> hasher, action);
    }

    /** Like {@link #fixedTo}, with hashes that differ from each other, and are the same each time for one seed. */
    public static <T> T seeded(long seed, Supplier<T> action) {
        AtomicLong drawn = new AtomicLong();
        return drawingFrom(() -> new KeyedHash(seed, 0).derive(drawn.getAndIncrement()), action);
    }

    private static <T> T drawingFrom(Supplier<KeyHasher> source, Supplier<T> action) {
        FIXED.set(source);
        try {
            return action.get();
        } finally {
            FIXED.remove();
        }
    }

    /** Threads that race here each draw a key, and any of them will do. */
    private static KeyedHash root() {
        KeyedHash key = root;
        if (key == null) {
            key = draw();
            root = key;
        }
        return key;
    }

    /** Asks the system directly where it can, because a first {@code SecureRandom} loads the security providers. */
    private static KeyedHash draw() {
        if (File.separatorChar != '/') {
            return KeyedHash.fresh();
        }
        try (DataInputStream random = new DataInputStream(new FileInputStream("/dev/urandom"))) {
            return new KeyedHash(random.readLong(), random.readLong());
        } catch (IOException | SecurityException e) {
            return KeyedHash.fresh();
        }
    }
}
