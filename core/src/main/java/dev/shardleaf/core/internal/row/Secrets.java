package dev.shardleaf.core.internal.row;

import java.security.SecureRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The secret hashes by which this process places keys in memory and compares copies. All derive from one key, which is drawn on first use. Thread-safe. */
public final class Secrets {

    private static final AtomicLong DRAWN = new AtomicLong();

    private static volatile @Nullable KeyedHash root;
    private static volatile @Nullable Supplier<KeyHasher> fixedSource;

    private Secrets() {}

    /** Returns a hash that nothing else has. */
    public static KeyHasher fresh() {
        Supplier<KeyHasher> fixed = fixedSource;
        return fixed != null ? fixed.get() : freshKey();
    }

    /** Like {@link #fresh}, for a key that goes to a peer. It tells nothing of the others. */
    public static KeyedHash freshKey() {
        return root().derive(DRAWN.getAndIncrement());
    }

    /** For tests: whatever is created during the action gets this hash in place of a fresh one. Calls do not nest. */
    public static <T> T fixedTo(KeyHasher hasher, Supplier<T> action) {
        return drawingFrom(() -> hasher, action);
    }

    /** Like {@link #fixedTo}, with hashes that differ from each other, and are the same each time for one seed. */
    public static <T> T seeded(long seed, Supplier<T> action) {
        AtomicLong drawn = new AtomicLong();
        return drawingFrom(() -> new KeyedHash(seed, 0).derive(drawn.getAndIncrement()), action);
    }

    private static <T> T drawingFrom(Supplier<KeyHasher> source, Supplier<T> action) {
        fixedSource = source;
        try {
            return action.get();
        } finally {
            fixedSource = null;
        }
    }

    /** Threads that race here each draw a key, and any of them will do. */
    private static KeyedHash root() {
        KeyedHash key = root;
        if (key == null) {
            SecureRandom random = new SecureRandom();
            key = new KeyedHash(random.nextLong(), random.nextLong());
            root = key;
        }
        return key;
    }
}
