package dev.shardleaf.internal;

import dev.shardleaf.ByteSink;
import dev.shardleaf.Codec;
import dev.shardleaf.core.internal.row.Bytes;
import dev.shardleaf.internal.definition.TableDefinition;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.UUID;

/** A codec that has a name, by which a table notices that it is opened with another. */
public abstract class BuiltInCodec<T> implements Codec<T> {
    /** The length of an encoding that has no fixed one. */
    public static final int VARIABLE = -1;

    public static final BuiltInCodec<Long> LONG = new BuiltInCodec<>("LONG", Long.BYTES) {
        @Override
        public void encode(Long value, ByteSink sink) {
            sink.putLong(value ^ Long.MIN_VALUE);
        }

        @Override
        Long read(byte[] bytes, int offset, int length) {
            return decodeLong(bytes, offset, length);
        }
    };

    public static final BuiltInCodec<Integer> INT = new BuiltInCodec<>("INT", Integer.BYTES) {
        @Override
        public void encode(Integer value, ByteSink sink) {
            sink.putInt(value ^ Integer.MIN_VALUE);
        }

        @Override
        Integer read(byte[] bytes, int offset, int length) {
            return Integer.reverseBytes(Bytes.getIntLittleEndian(bytes, offset)) ^ Integer.MIN_VALUE;
        }
    };

    public static final BuiltInCodec<String> STRING = new BuiltInCodec<>("STRING", VARIABLE) {
        @Override
        public void encode(String value, ByteSink sink) {
            sink.putUtf8(value);
        }

        @Override
        String read(byte[] bytes, int offset, int length) {
            return new String(bytes, offset, length, StandardCharsets.UTF_8);
        }
    };

    public static final BuiltInCodec<byte[]> BYTES = new BuiltInCodec<>(TableDefinition.BYTES_CODEC, VARIABLE) {
        @Override
        public void encode(byte[] value, ByteSink sink) {
            sink.putBytes(value);
        }

        @Override
        byte[] read(byte[] bytes, int offset, int length) {
            return Arrays.copyOfRange(bytes, offset, offset + length);
        }
    };

    public static final BuiltInCodec<UUID> UUID = new BuiltInCodec<>("UUID", 2 * Long.BYTES) {
        @Override
        public void encode(UUID value, ByteSink sink) {
            sink.putLong(value.getMostSignificantBits()).putLong(value.getLeastSignificantBits());
        }

        @Override
        UUID read(byte[] bytes, int offset, int length) {
            return new UUID(Bytes.getLongBigEndian(bytes, offset), Bytes.getLongBigEndian(bytes, offset + Long.BYTES));
        }
    };

    final int fixedLength;
    private final String name;

    BuiltInCodec(String name, int fixedLength) {
        this.name = name;
        this.fixedLength = fixedLength;
    }

    static String nameOf(Codec<?> codec) {
        return codec instanceof BuiltInCodec<?> builtIn ? builtIn.name : TableDefinition.USER_CODEC;
    }

    @Override
    public final T decode(byte[] bytes, int offset, int length) {
        checkLength(length);
        return read(bytes, offset, length);
    }

    /** Decodes as {@link #LONG} does, with no box. */
    static long decodeLong(byte[] bytes, int offset, int length) {
        LONG.checkLength(length);
        return Bytes.getLongBigEndian(bytes, offset) ^ Long.MIN_VALUE;
    }

    private void checkLength(int length) {
        if (fixedLength != VARIABLE && length != fixedLength) {
            throw new IllegalArgumentException("Codecs.%s reads %d bytes, but found %d. Use the codec that wrote them."
                    .formatted(name, fixedLength, length));
        }
    }

    abstract T read(byte[] bytes, int offset, int length);

    @Override
    public final String toString() {
        return "Codecs." + name;
    }
}
