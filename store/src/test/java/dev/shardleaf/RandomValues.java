package dev.shardleaf;

import java.lang.reflect.Constructor;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;

/** Makes records from a seed, with many edge cases and ties, and compares them as their keys should sort. */
final class RandomValues {
    private final Random random;

    RandomValues(long seed) {
        random = new Random(seed);
    }

    <R extends Record> R record(Class<R> type) {
        return type.cast(construct(type));
    }

    @SuppressWarnings("unchecked")
    static int compare(Object a, Object b) {
        if (a == null || b == null) {
            return Boolean.compare(a != null, b != null);
        } else if (a instanceof Record) {
            return compare(componentsOf(a), componentsOf(b));
        } else if (a instanceof List<?> list) {
            return Arrays.compare(list.toArray(), ((List<?>) b).toArray(), RandomValues::compare);
        } else if (a instanceof byte[] bytes) {
            return Arrays.compareUnsigned(bytes, (byte[]) b);
        } else if (a instanceof String text) {
            return Arrays.compare(
                    text.codePoints().toArray(), ((String) b).codePoints().toArray());
        } else if (a instanceof BigDecimal number) {
            return Comparator.<BigDecimal>naturalOrder()
                    .thenComparing(BigDecimal::scale)
                    .compare(number, (BigDecimal) b);
        } else if (a instanceof Period p && b instanceof Period q) {
            return compare(
                    List.of(p.getYears(), p.getMonths(), p.getDays()),
                    List.of(q.getYears(), q.getMonths(), q.getDays()));
        } else if (a instanceof UUID || !(a instanceof Comparable)) {
            return a.toString().compareTo(b.toString());
        }
        return ((Comparable<Object>) a).compareTo(b);
    }

    static List<Object> componentsOf(Object record) {
        List<Object> values = new ArrayList<>();
        for (RecordComponent component : record.getClass().getRecordComponents()) {
            try {
                values.add(component.getAccessor().invoke(record));
            } catch (ReflectiveOperationException e) {
                throw new LinkageError(component.getName(), e);
            }
        }
        return values;
    }

    private Object construct(Class<?> type) {
        Constructor<?> constructor = type.getDeclaredConstructors()[0];
        try {
            return constructor.newInstance(Stream.of(type.getRecordComponents())
                    .map(component -> any(component.getGenericType()))
                    .toArray());
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(type.getName(), e);
        }
    }

    @SuppressWarnings("JdkObsolete") // A list without random access is encoded in another way.
    private Object any(Type type) {
        if (!(type instanceof Class<?> plain && plain.isPrimitive()) && random.nextInt(10) == 0) {
            return null;
        }
        if (type instanceof ParameterizedType list) {
            List<Object> elements = new ArrayList<>();
            for (int i = random.nextInt(4); i > 0; i--) {
                elements.add(any(list.getActualTypeArguments()[0]));
            }
            return random.nextBoolean() ? elements : new LinkedList<>(elements);
        }
        Class<?> plain = (Class<?>) type;
        return plain.isRecord() ? construct(plain) : plain.isEnum() ? oneOf(plain.getEnumConstants()) : scalar(plain);
    }

    private Object scalar(Class<?> type) {
        return switch (type.getSimpleName().toLowerCase(Locale.ROOT)) {
            case "boolean" -> random.nextBoolean();
            case "byte" -> (byte) number();
            case "short" -> (short) number();
            case "char", "character" -> (char) number();
            case "int", "integer" -> (int) number();
            case "long" -> number();
            case "float" -> (float) fraction();
            case "double" -> fraction();
            case "string" -> text("", "\0", "a", "\u00e9", "\uffff", "\ud83d\ude00", "more than eight");
            case "byte[]" -> bytes();
            case "uuid" -> new UUID(number(), number());
            case "biginteger" -> integer();
            case "bigdecimal" -> decimal();
            case "instant" -> oneOf(Instant.MIN, Instant.MAX, Instant.ofEpochMilli(number()));
            case "duration" -> Duration.ofSeconds(number(), random.nextInt(3));
            case "period" -> Period.of((int) number(), (int) number(), (int) number());
            case "year" -> Year.from(date());
            case "yearmonth" -> YearMonth.from(date());
            case "monthday" -> MonthDay.from(date());
            case "localdate" -> date();
            case "localtime" -> time();
            case "localdatetime" -> LocalDateTime.of(date(), time());
            case "offsettime" -> OffsetTime.of(time(), offset());
            case "offsetdatetime" -> OffsetDateTime.of(date(), time(), offset());
            case "zoneddatetime" ->
                Instant.parse("2024-10-27T00:30:00Z")
                        .plusSeconds(1800L * random.nextInt(4))
                        .atZone(zone());
            case "zoneoffset" -> offset();
            case "zoneid" -> ZoneId.of(oneOf("UTC", "Europe/Paris", "Asia/Tokyo"));
            default -> throw new AssertionError(type);
        };
    }

    private long number() {
        return oneOf(
                -1L,
                0L,
                1L,
                Long.MIN_VALUE,
                Long.MAX_VALUE,
                random.nextLong(),
                random.nextLong() >> random.nextInt(64));
    }

    private double fraction() {
        return oneOf(
                0.0,
                -0.0,
                Double.NaN,
                Double.NEGATIVE_INFINITY,
                Double.POSITIVE_INFINITY,
                -Double.MIN_VALUE,
                number() / 7.0);
    }

    private String text(String... pieces) {
        return oneOf(pieces) + oneOf(pieces) + oneOf(pieces);
    }

    private byte[] bytes() {
        byte[] bytes = new byte[random.nextInt(oneOf(3, 30))];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) number();
        }
        return bytes;
    }

    private BigInteger integer() {
        return BigInteger.valueOf(number())
                .shiftLeft(oneOf(0, 0, 7, 64, 1000, 1100))
                .add(BigInteger.valueOf(oneOf(0, 0, 1)));
    }

    private BigDecimal decimal() {
        BigDecimal number = new BigDecimal(integer(), oneOf(0, 0, 2, -3, 127, -200));
        return oneOf(
                number,
                number.setScale(number.scale() + random.nextInt(40)),
                BigDecimal.valueOf(number(), oneOf(Integer.MIN_VALUE + 30, Integer.MAX_VALUE)));
    }

    private LocalDate date() {
        return oneOf(LocalDate.MIN, LocalDate.MAX, LocalDate.ofEpochDay(number() % 1_000_000));
    }

    private LocalTime time() {
        return oneOf(LocalTime.MIN, LocalTime.MAX, LocalTime.of(random.nextInt(24), 0));
    }

    private ZoneOffset offset() {
        return ZoneOffset.ofHours(oneOf(-18, -1, 0, 1, 18));
    }

    private ZoneId zone() {
        return oneOf(offset(), ZoneId.of("Europe/Paris"), ZoneId.of("Europe/Berlin"));
    }

    @SafeVarargs
    private <T> T oneOf(T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
