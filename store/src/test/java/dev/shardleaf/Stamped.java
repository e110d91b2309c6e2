package dev.shardleaf;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** Values that show whether they are whole, and whose they are. */
final class Stamped {
    private Stamped() {}

    static byte[] value(long key, int fill, int extraBytes) {
        byte[] value = new byte[Long.BYTES + 1 + extraBytes];
        Arrays.fill(value, (byte) fill);
        return ByteBuffer.wrap(value).putLong(key).array();
    }

    static void check(long key, byte[] value) {
        boolean whole = value != null
                && ByteBuffer.wrap(value).getLong() == key
                && Arrays.equals(value, Long.BYTES, value.length - 1, value, Long.BYTES + 1, value.length);
        if (!whole) {
            throw new AssertionError("key " + key + " has the value " + Arrays.toString(value));
        }
    }
}
