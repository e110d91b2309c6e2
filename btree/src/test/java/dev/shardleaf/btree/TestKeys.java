package dev.shardleaf.btree;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.SplittableRandom;

/** Keys that collide often, and that between them reach every branch of the node layout. */
enum TestKeys {
    NUMBERS {
        @Override
        byte[] of(int id, int maxBytes) {
            return ByteBuffer.allocate(8).putLong(id).array();
        }
    },

    /** Short keys of zeros and 0xFF, which tie in their heads and are each other's prefixes. */
    TIES {
        @Override
        byte[] of(int id, int maxBytes) {
            var random = new SplittableRandom(id);
            byte[] key = new byte[random.nextInt(22)];
            for (int i = 0; i < key.length; i++) {
                key[i] = (byte) (random.nextInt(6) == 0 ? -1 : 0);
            }
            return key;
        }
    },

    /** Families with long shared prefixes, up to the limit. */
    LONG_PREFIXES {
        @Override
        byte[] of(int id, int maxBytes) {
            int family = id % 5;
            byte[] key = new byte[Math.max(3, maxBytes * family / 4 - id % 3)];
            Arrays.fill(key, (byte) family);
            ByteBuffer.wrap(key).putShort(id % 7 == 0 ? 1 : key.length - 2, (short) id);
            return key;
        }
    };

    abstract byte[] of(int id, int maxBytes);
}
