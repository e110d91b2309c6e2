package dev.shardleaf.infinispan;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.infinispan.commons.marshall.Marshaller;
import org.infinispan.commons.marshall.WrappedByteArray;
import org.infinispan.persistence.spi.PersistenceException;

/**
 * How a key or a value becomes bytes. The commonest types bypass Infinispan's marshaller, which costs several times as
 * much as storing them. The ordinals are stored, so the order of the constants is fixed.
 */
enum Form {
    MARSHALLED,
    /** What Infinispan makes of a byte array, and of everything in a cache with an encoding. */
    BYTES,
    UTF8,
    /** Text with surrogates, which UTF-8 could not always tell apart. */
    UTF16,
    LONG,
    INT;

    /** Without a guess, the marshaller allocates 4 KiB for each object. */
    private static final int GUESSED_BYTES = 128;

    private static final Form[] ALL = values();

    static Form of(Object object) {
        if (object instanceof String text) {
            return hasSurrogates(text) ? UTF16 : UTF8;
        }
        if (object.getClass() == WrappedByteArray.class) {
            return BYTES;
        }
        return object instanceof Long ? LONG : object instanceof Integer ? INT : MARSHALLED;
    }

    @SuppressWarnings("EnumOrdinal")
    static Form withCode(int code) {
        return ALL[code];
    }

    @SuppressWarnings("EnumOrdinal")
    int code() {
        return ordinal();
    }

    /** Returns bytes that must not be changed. */
    byte[] encode(Object object, Marshaller marshaller) {
        return switch (this) {
            case MARSHALLED -> marshal(object, marshaller);
            case BYTES -> ((WrappedByteArray) object).getBytes();
            case UTF8 -> ((String) object).getBytes(UTF_8);
            case UTF16 -> {
                ByteBuffer bytes = ByteBuffer.allocate(Character.BYTES * ((String) object).length());
                bytes.asCharBuffer().put((String) object);
                yield bytes.array();
            }
            case LONG -> ByteBuffer.allocate(Long.BYTES).putLong((Long) object).array();
            case INT ->
                ByteBuffer.allocate(Integer.BYTES).putInt((Integer) object).array();
        };
    }

    Object decode(byte[] bytes, int from, int to, Marshaller marshaller) {
        return switch (this) {
            case MARSHALLED -> unmarshal(bytes, from, to, marshaller);
            case BYTES -> new WrappedByteArray(Arrays.copyOfRange(bytes, from, to));
            case UTF8 -> new String(bytes, from, to - from, UTF_8);
            case UTF16 -> ByteBuffer.wrap(bytes, from, to - from).asCharBuffer().toString();
            case LONG -> Long.valueOf(ByteBuffer.wrap(bytes).getLong(from));
            case INT -> Integer.valueOf(ByteBuffer.wrap(bytes).getInt(from));
        };
    }

    private static boolean hasSurrogates(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i))) {
                return true;
            }
        }
        return false;
    }

    private static byte[] marshal(Object object, Marshaller marshaller) {
        try {
            return marshaller.objectToByteBuffer(object, GUESSED_BYTES);
        } catch (IOException e) {
            throw new PersistenceException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new PersistenceException(e);
        }
    }

    private static Object unmarshal(byte[] bytes, int from, int to, Marshaller marshaller) {
        try {
            return marshaller.objectFromByteBuffer(bytes, from, to - from);
        } catch (IOException | ClassNotFoundException e) {
            throw new PersistenceException(e);
        }
    }
}
