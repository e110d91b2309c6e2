package dev.shardleaf.jcache;

import dev.shardleaf.ByteSink;
import dev.shardleaf.Codec;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * How an entry becomes a row. Objects are in the encoding of {@link ObjectCodec}.
 *
 * <pre>
 *                  row key                               row value
 * inline key       | hash | key |                        | value |
 * spilled key      | hash | LONG_KEY | SHA-256 |         | key length | key | value |
 * serialized key   | hash | SERIALIZED_KEY | SHA-256 |   | key length | key | value |
 * </pre>
 *
 * <p>Serialized keys that are equal may differ in their bytes, and are sure to share only their {@code hashCode}. So such a key is
 * sought among the rows that begin with that, by {@code equals}. The digest of its bytes merely tells those rows apart.
 */
final class EntryLayout {
    static final int HASH_BYTES = Integer.BYTES;

    // No tag of an object is negative.
    private static final byte LONG_KEY = -2;
    private static final byte SERIALIZED_KEY = -3;
    private static final int MOST_INLINE_BYTES = 1_000;

    /** A key's place. The key's bytes are here if they go into the row's value. */
    @SuppressWarnings("ArrayRecordComponent")
    record Address(byte[] rowKey, byte @Nullable [] spilledKey) {}

    private final ObjectCodec objects;

    EntryLayout(ObjectCodec objects) {
        this.objects = objects;
    }

    ObjectCodec objects() {
        return objects;
    }

    /** Returns whether {@link #plainKeys} takes the key. */
    boolean isPlain(Object key) {
        return objects.surelyFits(key, MOST_INLINE_BYTES);
    }

    boolean isSerialized(Object key) {
        return !objects.isCanonical(key.getClass());
    }

    /** Writes the row keys that {@link #addressOf} would, with no allocation. */
    Codec<Object> plainKeys() {
        return new Codec<>() {
            @Override
            public void encode(Object key, ByteSink sink) {
                objects.encode(key, sink.putInt(plainHash(key)));
            }

            @Override
            public Object decode(byte[] bytes, int offset, int length) {
                return objects.decode(bytes, offset + HASH_BYTES, length - HASH_BYTES);
            }
        };
    }

    /** Is the same for equal keys. Unless they are serialized, it is also the same in every JVM. */
    int hash(Object key) {
        return isPlain(key) || isSerialized(key) ? plainHash(key) : Arrays.hashCode(objects.toBytes(key));
    }

    /** Returns the key's place, which for a serialized key is right only if no equal one has a row. */
    Address addressOf(Object key) {
        byte[] bytes = objects.toBytes(key);
        if (isSerialized(key)) {
            checkEqualsItsCopy(key, bytes);
            return new Address(rowKey(hash(key), SERIALIZED_KEY, digest(bytes)), bytes);
        } else if (bytes.length > MOST_INLINE_BYTES) {
            return new Address(rowKey(hash(key), LONG_KEY, digest(bytes)), bytes);
        }
        return new Address(
                ByteBuffer.allocate(HASH_BYTES + bytes.length)
                        .putInt(hash(key))
                        .put(bytes)
                        .array(),
                null);
    }

    /** Returns the place of a row that exists. */
    static Address addressOf(byte[] rowKey, byte[] rowValue) {
        return new Address(
                rowKey,
                isInline(rowKey) ? null : Arrays.copyOfRange(rowValue, Integer.BYTES, valueOffset(rowKey, rowValue)));
    }

    static byte[] firstSerializedRowKey(int hash) {
        return rowKey(hash, SERIALIZED_KEY, new byte[0]);
    }

    static byte[] endOfSerializedRowKeys(int hash) {
        return rowKey(hash, (byte) (SERIALIZED_KEY + 1), new byte[0]);
    }

    static boolean hasSerializedKey(byte[] rowKey) {
        return rowKey[HASH_BYTES] == SERIALIZED_KEY;
    }

    static byte[] withHash(byte[] rowKey, int hash) {
        return ByteBuffer.wrap(rowKey.clone()).putInt(hash).array();
    }

    byte[] rowValue(Address address, Object value) {
        byte[] bytes = objects.toBytes(value);
        byte[] key = address.spilledKey();
        return key == null
                ? bytes
                : ByteBuffer.allocate(Integer.BYTES + key.length + bytes.length)
                        .putInt(key.length)
                        .put(key)
                        .put(bytes)
                        .array();
    }

    Object key(byte[] rowKey, byte[] rowValue) {
        return isInline(rowKey)
                ? objects.decode(rowKey, HASH_BYTES, rowKey.length - HASH_BYTES)
                : objects.decode(rowValue, Integer.BYTES, valueOffset(rowKey, rowValue) - Integer.BYTES);
    }

    Object value(byte[] rowKey, byte[] rowValue) {
        int offset = valueOffset(rowKey, rowValue);
        return objects.decode(rowValue, offset, rowValue.length - offset);
    }

    private void checkEqualsItsCopy(Object key, byte[] bytes) {
        if (!key.equals(objects.fromBytes(bytes))) {
            throw new IllegalArgumentException(
                    ("A key of %s does not equal its own serialized copy, so it could never be found."
                                    + " Give it and its parts equals and hashCode, over fields that are not transient.")
                            .formatted(key.getClass()));
        }
    }

    private static int plainHash(Object key) {
        return key instanceof byte[] bytes ? Arrays.hashCode(bytes) : key.hashCode();
    }

    private static boolean isInline(byte[] rowKey) {
        return rowKey[HASH_BYTES] >= 0;
    }

    private static int valueOffset(byte[] rowKey, byte[] rowValue) {
        return isInline(rowKey) ? 0 : Integer.BYTES + ByteBuffer.wrap(rowValue).getInt();
    }

    private static byte[] rowKey(int hash, byte kind, byte[] digest) {
        return ByteBuffer.allocate(HASH_BYTES + 1 + digest.length)
                .putInt(hash)
                .put(kind)
                .put(digest)
                .array();
    }

    private static byte[] digest(byte[] bytes) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(bytes);
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("Every JVM has SHA-256.", e);
        }
    }
}
