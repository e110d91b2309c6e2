package dev.shardleaf.infinispan;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.infinispan.commons.marshall.Marshaller;
import org.infinispan.metadata.Metadata;
import org.infinispan.metadata.impl.PrivateMetadata;
import org.infinispan.persistence.spi.InitializationContext;
import org.infinispan.persistence.spi.MarshallableEntry;
import org.infinispan.persistence.spi.MarshallableEntryFactory;
import org.jspecify.annotations.Nullable;

/**
 * Turns Infinispan's entries into rows and back. Thread-safe. Directories keep this format, so it must stay readable.
 * Numbers are big-endian, and sizes are in bytes.
 *
 * <pre>
 * key:      | segment, 2 | form, 1 | key |
 *       or  | segment, 2 | 255     | SHA-256 of the above, if that is too long |
 * value:    | flags and form, 1 | whole key | created, 8 | last used, 8 | metadata | private metadata | value |
 * </pre>
 *
 * <p>A form is the ordinal of a {@link Form}. The value's form is in the low four bits of its first byte. The flags say
 * which optional parts follow: 0x10 for the whole key, 0x20 for the two times and the metadata, and 0x40 for the
 * private metadata. The whole key and both kinds of metadata each have a 4-byte length before them.
 *
 * <p>Every use of a digested key compares the whole key. So a second key with the same digest would be absent, and its
 * put would be refused.
 */
final class EntryFormat<K, V> {
    static final String NAME = "Infinispan entries, format 1";

    private static final int KEY_HEADER_BYTES = Segments.PREFIX_BYTES + 1;
    private static final byte DIGESTED = -1;

    private static final int FORM_MASK = 0x0F;
    private static final int HAS_WHOLE_KEY = 0x10;
    private static final int HAS_METADATA = 0x20;
    private static final int HAS_PRIVATE_METADATA = 0x40;

    private final Marshaller marshaller;
    private final MarshallableEntryFactory<K, V> entries;
    private final int maxKeyBytes;
    private final UnaryOperator<byte[]> digest;

    /**
     * A key as the table has it.
     *
     * @param whole the key before it was digested, or null if it was short enough
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Key(byte[] row, byte @Nullable [] whole) {
        /** Returns whether a value that was found under this row key is this key's, and not another's with its digest. */
        boolean owns(byte[] value) {
            return whole == null || Arrays.equals(whole, wholeKey(value));
        }
    }

    EntryFormat(InitializationContext context, int maxKeyBytes, UnaryOperator<byte[]> digest) {
        this.marshaller = context.getPersistenceMarshaller();
        this.entries = context.getMarshallableEntryFactory();
        this.maxKeyBytes = maxKeyBytes;
        this.digest = digest;
    }

    static byte[] sha256(byte[] bytes) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(bytes);
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("Every JVM has SHA-256.", e);
        }
    }

    /** Returns the whole key from the value of a digested one. */
    static byte[] wholeKey(byte[] value) {
        return part(ByteBuffer.wrap(value).position(1));
    }

    Key encodeKey(int segment, Object key) {
        Form form = Form.of(key);
        byte[] whole = rowKey(segment, form.code(), form.encode(key, marshaller));
        return whole.length <= maxKeyBytes
                ? new Key(whole, null)
                : new Key(rowKey(segment, DIGESTED, digest.apply(whole)), whole);
    }

    byte[] encodeValue(Key key, MarshallableEntry<?, ?> entry) {
        Form form = Form.of(entry.getValue());
        byte[] value = form.encode(entry.getValue(), marshaller);
        byte[] metadata = marshal(entry.getMetadata());
        byte[] privateMetadata = marshal(entry.getInternalMetadata());
        int flags = (key.whole() == null ? 0 : HAS_WHOLE_KEY)
                | (metadata == null ? 0 : HAS_METADATA)
                | (privateMetadata == null ? 0 : HAS_PRIVATE_METADATA);
        int timeBytes = metadata == null ? 0 : 2 * Long.BYTES;
        int partBytes = bytesOf(key.whole()) + bytesOf(metadata) + bytesOf(privateMetadata);

        ByteBuffer row = ByteBuffer.allocate(1 + timeBytes + partBytes + value.length);
        putPart(row.put((byte) (flags | form.code())), key.whole());
        if (metadata != null) {
            putPart(row.putLong(entry.created()).putLong(entry.lastUsed()), metadata);
        }
        return putPart(row, privateMetadata).put(value).array();
    }

    /** Asks for the row's value only if the key is a digest. */
    @SuppressWarnings("unchecked")
    K decodeKey(byte[] rowKey, Supplier<byte[]> value) {
        byte[] whole = rowKey[Segments.PREFIX_BYTES] == DIGESTED ? wholeKey(value.get()) : rowKey;
        return (K)
                Form.withCode(whole[Segments.PREFIX_BYTES]).decode(whole, KEY_HEADER_BYTES, whole.length, marshaller);
    }

    MarshallableEntry<K, V> decodeEntry(Object key, byte[] value, boolean withValue) {
        ByteBuffer row = ByteBuffer.wrap(value);
        int flags = row.get();
        if ((flags & HAS_WHOLE_KEY) != 0) {
            row.position(1 + Integer.BYTES + row.getInt(1));
        }
        boolean hasMetadata = (flags & HAS_METADATA) != 0;
        long created = hasMetadata ? row.getLong() : -1;
        long lastUsed = hasMetadata ? row.getLong() : -1;
        Metadata metadata = hasMetadata ? (Metadata) unmarshalPart(row) : null;
        PrivateMetadata privateMetadata =
                (flags & HAS_PRIVATE_METADATA) != 0 ? (PrivateMetadata) unmarshalPart(row) : null;
        Object decoded = withValue
                ? Form.withCode(flags & FORM_MASK).decode(value, row.position(), value.length, marshaller)
                : null;
        return entries.create(key, decoded, metadata, privateMetadata, created, lastUsed);
    }

    private static byte[] rowKey(int segment, int code, byte[] bytes) {
        return ByteBuffer.allocate(KEY_HEADER_BYTES + bytes.length)
                .putShort((short) segment)
                .put((byte) code)
                .put(bytes)
                .array();
    }

    private byte @Nullable [] marshal(@Nullable Object object) {
        return object == null ? null : Form.MARSHALLED.encode(object, marshaller);
    }

    private Object unmarshalPart(ByteBuffer row) {
        byte[] bytes = part(row);
        return Form.MARSHALLED.decode(bytes, 0, bytes.length, marshaller);
    }

    private static int bytesOf(byte @Nullable [] part) {
        return part == null ? 0 : Integer.BYTES + part.length;
    }

    private static ByteBuffer putPart(ByteBuffer row, byte @Nullable [] part) {
        return part == null ? row : row.putInt(part.length).put(part);
    }

    private static byte[] part(ByteBuffer row) {
        byte[] bytes = new byte[row.getInt()];
        row.get(bytes);
        return bytes;
    }
}
