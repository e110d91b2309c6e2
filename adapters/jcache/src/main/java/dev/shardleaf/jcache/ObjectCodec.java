package dev.shardleaf.jcache;

import dev.shardleaf.ByteSink;
import dev.shardleaf.Codec;
import dev.shardleaf.Codecs;
import dev.shardleaf.RecordCodec;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.cache.CacheException;

/** Encodes any object as a tag and its bytes. Java serialization is the last resort. Directories keep the tags, so they never change. */
final class ObjectCodec implements Codec<Object> {
    private static final byte SERIALIZED = 0;
    private static final byte STRING = 1;
    private static final byte CHARS = 2;
    private static final byte BYTES = 3;
    private static final byte LONG = 4;
    private static final byte INT = 5;
    private static final byte SHORT = 6;
    private static final byte BYTE = 7;
    private static final byte DOUBLE = 8;
    private static final byte FLOAT = 9;
    private static final byte BOOLEAN = 10;
    private static final byte CHAR = 11;
    private static final byte ID = 12;
    private static final byte BIG_INTEGER = 13;
    private static final byte BIG_DECIMAL = 14;
    private static final byte CONFIGURED = 15;

    private static final int NO_CODEC = -1;
    private static final int MOST_FIXED_BYTES = 17;
    private static final Set<Class<?>> FIXED_SIZE = Set.of(
            Long.class,
            Integer.class,
            Short.class,
            Byte.class,
            Double.class,
            Float.class,
            Boolean.class,
            Character.class,
            UUID.class);
    private static final Set<Class<?>> ANY_SIZE =
            Set.of(String.class, byte[].class, BigInteger.class, BigDecimal.class);

    private final JavaSerialization serialization;
    private final Class<?>[] configuredTypes;
    private final List<Codec<Object>> configured;

    @SuppressWarnings("unchecked") // Each codec gets only instances of its type.
    ObjectCodec(JavaSerialization serialization, Map<Class<?>, Codec<?>> codecs) {
        this.serialization = serialization;
        configuredTypes = codecs.keySet().stream()
                .sorted(Comparator.comparing(Class::getName))
                .toArray(Class<?>[]::new);
        configured = Stream.of(configuredTypes)
                .map(type -> (Codec<Object>) Objects.requireNonNull(codecs.get(type)))
                .toList();
    }

    /** Returns whether instances of the type skip serialization, so that equal ones have equal bytes. */
    boolean isCanonical(Class<?> type) {
        return FIXED_SIZE.contains(type) || ANY_SIZE.contains(type) || codecOf(type) != NO_CODEC;
    }

    /** Returns whether the object has a built-in encoding that is sure to fit, without encoding it. */
    boolean surelyFits(Object object, int bytes) {
        if (codecOf(object.getClass()) != NO_CODEC) {
            return false;
        } else if (object instanceof String text) {
            return 3L * text.length() < bytes;
        } else if (object instanceof byte[] array) {
            return array.length < bytes;
        }
        return (object instanceof Long || FIXED_SIZE.contains(object.getClass())) && MOST_FIXED_BYTES <= bytes;
    }

    /** Names the types that have a codec, and the shapes of records, so that a directory can tell when they have changed. */
    List<String> configuredTypes() {
        return IntStream.range(0, configuredTypes.length)
                .mapToObj(i -> configuredTypes[i].getName() + shapeOf(configuredTypes[i], configured.get(i)))
                .toList();
    }

    private static String shapeOf(Class<?> type, Codec<?> codec) {
        if (codec instanceof RecordCodec) {
            return " " + codec;
        }
        try {
            // A codec that the settings file names can only wrap a record's own.
            return type.isRecord() ? " " + Codecs.record(type.asSubclass(Record.class)) : "";
        } catch (IllegalArgumentException encodedByHand) {
            return "";
        }
    }

    @Override
    public void encode(Object object, ByteSink sink) {
        int codec = codecOf(object.getClass());
        if (codec != NO_CODEC) {
            configured.get(codec).encode(object, sink.putByte(CONFIGURED).putInt(codec));
        } else if (object instanceof Long number) {
            sink.putByte(LONG).putLong(number);
        } else if (object instanceof String text) {
            encodeText(text, sink);
        } else if (object instanceof byte[] bytes) {
            sink.putByte(BYTES).putBytes(bytes);
        } else {
            encodeOther(object, sink);
        }
    }

    @Override
    public Object decode(byte[] bytes, int offset, int length) {
        return switch (bytes[offset]) {
            case STRING -> Codecs.STRING.decode(bytes, offset + 1, length - 1);
            case BYTES -> Arrays.copyOfRange(bytes, offset + 1, offset + length);
            case SERIALIZED -> serialization.read(bytes, offset + 1, length - 1);
            default -> decodeOther(bytes[offset], bytes, offset + 1, length - 1);
        };
    }

    private int codecOf(Class<?> type) {
        for (int i = 0; i < configuredTypes.length; i++) {
            if (configuredTypes[i].isAssignableFrom(type)) {
                return i;
            }
        }
        return NO_CODEC;
    }

    /** A string may hold half a surrogate pair, which UTF-8 cannot. */
    private static void encodeText(String text, ByteSink sink) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i))) {
                ByteBuffer chars = ByteBuffer.allocate(2 * text.length());
                chars.asCharBuffer().put(text);
                sink.putByte(CHARS).putBytes(chars.array());
                return;
            }
        }
        sink.putByte(STRING).putUtf8(text);
    }

    private void encodeOther(Object object, ByteSink sink) {
        if (object instanceof Integer number) {
            sink.putByte(INT).putInt(number);
        } else if (object instanceof Short number) {
            sink.putByte(SHORT).putInt(number);
        } else if (object instanceof Byte number) {
            sink.putByte(BYTE).putByte(number);
        } else if (object instanceof Double number) {
            sink.putByte(DOUBLE).putLong(Double.doubleToLongBits(number));
        } else if (object instanceof Float number) {
            sink.putByte(FLOAT).putInt(Float.floatToIntBits(number));
        } else if (object instanceof Boolean truth) {
            sink.putByte(BOOLEAN).putByte(truth ? 1 : 0);
        } else if (object instanceof Character letter) {
            sink.putByte(CHAR).putInt(letter);
        } else if (object instanceof UUID id) {
            sink.putByte(ID).putLong(id.getMostSignificantBits()).putLong(id.getLeastSignificantBits());
        } else if (object instanceof BigInteger number && number.getClass() == BigInteger.class) {
            sink.putByte(BIG_INTEGER).putBytes(number.toByteArray());
        } else if (object instanceof BigDecimal number && number.getClass() == BigDecimal.class) {
            sink.putByte(BIG_DECIMAL)
                    .putInt(number.scale())
                    .putBytes(number.unscaledValue().toByteArray());
        } else {
            sink.putByte(SERIALIZED).putBytes(serialization.write(object));
        }
    }

    private Object decodeOther(byte tag, byte[] bytes, int offset, int length) {
        ByteBuffer in = ByteBuffer.wrap(bytes, offset, length);
        return switch (tag) {
            case LONG -> in.getLong();
            case INT -> in.getInt();
            case SHORT -> (short) in.getInt();
            case BYTE -> in.get();
            case DOUBLE -> in.getDouble();
            case FLOAT -> in.getFloat();
            case BOOLEAN -> in.get() != 0;
            case CHAR -> (char) in.getInt();
            case CHARS -> in.asCharBuffer().toString();
            case ID -> new UUID(in.getLong(), in.getLong());
            case BIG_INTEGER -> new BigInteger(bytes, offset, length);
            case BIG_DECIMAL ->
                new BigDecimal(new BigInteger(bytes, offset + Integer.BYTES, length - Integer.BYTES), in.getInt());
            case CONFIGURED -> configured.get(in.getInt()).decode(bytes, in.position(), in.remaining());
            default -> throw new CacheException("A cached object has the unknown tag " + tag + ". Clear the cache.");
        };
    }
}
