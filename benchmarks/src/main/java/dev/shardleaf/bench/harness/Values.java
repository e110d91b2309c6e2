package dev.shardleaf.bench.harness;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** Values whose every byte follows from a key and a version, so that a read is checked without a copy of the data. */
public final class Values {
    /** The version of a value that was never overwritten. */
    public static final int LOADED = 0;

    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private Values() {}

    /** Fills the array with this version of the key's value, and returns it. */
    public static byte[] fill(byte[] value, long key, int version) {
        long word = firstWord(key, version);
        int offset = 0;
        for (; offset + Long.BYTES <= value.length; offset += Long.BYTES, word = nextWord(word)) {
            WORDS.set(value, offset, word);
        }
        for (; offset < value.length; offset++, word >>>= Byte.SIZE) {
            value[offset] = (byte) word;
        }
        return value;
    }

    /** Throws unless the value has this length and is, in every byte, this version of the key's value. */
    public static void check(byte @Nullable [] value, int length, long key, int version) {
        if (value == null) {
            throw new IllegalStateException("Key " + key + " was written, but a read did not find it.");
        }
        if (value.length != length || !matches(value, firstWord(key, version))) {
            throw new IllegalStateException("Key %d has a wrong value of %d bytes: expected version %d, of %d bytes."
                    .formatted(key, value.length, version, length));
        }
    }

    private static boolean matches(byte[] value, long firstWord) {
        long word = firstWord;
        long difference = 0;
        int offset = 0;
        for (; offset + Long.BYTES <= value.length; offset += Long.BYTES, word = nextWord(word)) {
            difference |= (long) WORDS.get(value, offset) ^ word;
        }
        for (; offset < value.length; offset++, word >>>= Byte.SIZE) {
            difference |= value[offset] ^ (byte) word;
        }
        return difference == 0;
    }

    private static long firstWord(long key, int version) {
        return key + (version + 1L) * 0xD6E8FEB86659FD93L;
    }

    private static long nextWord(long word) {
        return word + 0x9E3779B97F4A7C15L;
    }
}
