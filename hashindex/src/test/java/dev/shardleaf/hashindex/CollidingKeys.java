package dev.shardleaf.hashindex;

import dev.shardleaf.core.internal.row.Hashing;
import dev.shardleaf.core.internal.row.KeyHasher;
import java.nio.ByteBuffer;

/** Makes keys with a chosen public hash, by running the hash backwards. It is as easy for anyone else. */
final class CollidingKeys {
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;
    private static final long MIX_1 = 0xBF58476D1CE4E5B9L;
    private static final long MIX_2 = 0x94D049BB133111EBL;

    /** The hash under which these keys collide. */
    static final KeyHasher PUBLIC_HASH = (key, offset, length) -> Hashing.hash(key, offset, length, 0);

    private CollidingKeys() {}

    /** Returns a 16-byte key that starts with {@code id}. Its second word undoes what the first has done to the hash. */
    static byte[] of(long id, long family) {
        long afterFirstWord = Long.rotateLeft((17 * GOLDEN_RATIO) ^ spread(id * MIX_1) * MIX_2, 29) * GOLDEN_RATIO;
        long second = spread((afterFirstWord ^ family) * inverse(MIX_2)) * inverse(MIX_1);
        return ByteBuffer.allocate(16).putLong(id).putLong(second).array();
    }

    /** Is its own inverse. */
    private static long spread(long word) {
        return word ^ (word >>> 32);
    }

    private static long inverse(long odd) {
        long inverse = odd;
        for (int step = 0; step < 5; step++) {
            inverse *= 2 - odd * inverse;
        }
        return inverse;
    }
}
