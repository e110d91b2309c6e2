package dev.shardleaf.internal.records;

import dev.shardleaf.internal.encoding.Escapes;
import dev.shardleaf.internal.encoding.RowEncoder;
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
import java.time.ZonedDateTime;
import java.util.UUID;

/**
 * The types of component that hold no others. {@link ComponentForm} finds them here by reflection: a type is supported if a
 * {@code read} method returns it, and a {@code write} method takes it.
 */
final class Scalars {
    private static final long NANOS_PER_SECOND = 1_000_000_000;

    /** Begins an array that has a length in place of {@link Escapes}, which never hold these two bytes. */
    private static final int COUNTED_BYTES = 0x0001;

    private Scalars() {}

    static void write(RowEncoder out, boolean value) {
        out.putByte(value ? 1 : 0);
    }

    static boolean readBoolean(EncodedInput in) {
        return in.getTag(2) == 1;
    }

    static void write(RowEncoder out, byte value) {
        out.putByte(value ^ Byte.MIN_VALUE);
    }

    static byte readByte(EncodedInput in) {
        return (byte) (in.getByte() ^ Byte.MIN_VALUE);
    }

    static void write(RowEncoder out, short value) {
        out.putShort(value ^ Short.MIN_VALUE);
    }

    static short readShort(EncodedInput in) {
        return (short) (in.getShort() ^ Short.MIN_VALUE);
    }

    static void write(RowEncoder out, char value) {
        out.putShort(value);
    }

    static char readChar(EncodedInput in) {
        return (char) in.getShort();
    }

    static void write(RowEncoder out, int value) {
        out.putInt(value ^ Integer.MIN_VALUE);
    }

    static int readInt(EncodedInput in) {
        return in.getInt() ^ Integer.MIN_VALUE;
    }

    static void write(RowEncoder out, long value) {
        out.putLong(value ^ Long.MIN_VALUE);
    }

    static long readLong(EncodedInput in) {
        return in.getLong() ^ Long.MIN_VALUE;
    }

    static void write(RowEncoder out, float value) {
        write(out, invertIfNegative(Float.floatToIntBits(value)));
    }

    static float readFloat(EncodedInput in) {
        return Float.intBitsToFloat(invertIfNegative(readInt(in)));
    }

    static void write(RowEncoder out, double value) {
        write(out, invertIfNegative(Double.doubleToLongBits(value)));
    }

    static double readDouble(EncodedInput in) {
        return Double.longBitsToDouble(invertIfNegative(readLong(in)));
    }

    static void write(RowEncoder out, String value) {
        Escapes.escapeAndEnd(value, out);
    }

    static String readString(EncodedInput in) {
        return in.getEscapedText();
    }

    /** Escapes take a pass over the array, and can double it, so they are only for keeping order. */
    static void write(RowEncoder out, byte[] value) {
        if (out.mustSort()) {
            Escapes.escapeAndEnd(value, 0, value.length, out);
        } else {
            out.putShort(COUNTED_BYTES).putInt(value.length).putBytes(value);
        }
    }

    static byte[] readBytes(EncodedInput in) {
        return in.skipShort(COUNTED_BYTES) ? in.getBytes(in.getInt()) : in.getEscapedBytes();
    }

    static void write(RowEncoder out, UUID value) {
        out.putLong(value.getMostSignificantBits()).putLong(value.getLeastSignificantBits());
    }

    static UUID readUuid(EncodedInput in) {
        return new UUID(in.getLong(), in.getLong());
    }

    static void write(RowEncoder out, BigInteger value) {
        BigNumbers.writeInteger(out, value);
    }

    static BigInteger readBigInteger(EncodedInput in) {
        return BigNumbers.readInteger(in);
    }

    static void write(RowEncoder out, BigDecimal value) {
        BigNumbers.writeDecimal(out, value);
    }

    static BigDecimal readBigDecimal(EncodedInput in) {
        return BigNumbers.readDecimal(in);
    }

    static void write(RowEncoder out, Instant value) {
        putSeconds(out, value.getEpochSecond(), value.getNano());
    }

    static Instant readInstant(EncodedInput in) {
        return Instant.ofEpochSecond(readLong(in), getNanos(in));
    }

    static void write(RowEncoder out, Duration value) {
        putSeconds(out, value.getSeconds(), value.getNano());
    }

    static Duration readDuration(EncodedInput in) {
        return Duration.ofSeconds(readLong(in), getNanos(in));
    }

    static void write(RowEncoder out, Period value) {
        write(out, value.getYears());
        write(out, value.getMonths());
        write(out, value.getDays());
    }

    static Period readPeriod(EncodedInput in) {
        return Period.of(readInt(in), readInt(in), readInt(in));
    }

    static void write(RowEncoder out, Year value) {
        write(out, value.getValue());
    }

    static Year readYear(EncodedInput in) {
        return Year.of(readInt(in));
    }

    static void write(RowEncoder out, YearMonth value) {
        write(out, value.getYear());
        out.putByte(value.getMonthValue());
    }

    static YearMonth readYearMonth(EncodedInput in) {
        return YearMonth.of(readInt(in), in.getByte());
    }

    static void write(RowEncoder out, MonthDay value) {
        out.putShort(value.getMonthValue() << Byte.SIZE | value.getDayOfMonth());
    }

    static MonthDay readMonthDay(EncodedInput in) {
        return MonthDay.of(in.getByte(), in.getByte());
    }

    static void write(RowEncoder out, LocalDate value) {
        write(out, value.getYear());
        out.putShort(value.getMonthValue() << Byte.SIZE | value.getDayOfMonth());
    }

    static LocalDate readLocalDate(EncodedInput in) {
        return LocalDate.of(readInt(in), in.getByte(), in.getByte());
    }

    static void write(RowEncoder out, LocalTime value) {
        out.putLong(value.toNanoOfDay());
    }

    static LocalTime readLocalTime(EncodedInput in) {
        return LocalTime.ofNanoOfDay(in.getLong());
    }

    static void write(RowEncoder out, LocalDateTime value) {
        write(out, value.toLocalDate());
        write(out, value.toLocalTime());
    }

    static LocalDateTime readLocalDateTime(EncodedInput in) {
        return LocalDateTime.of(readLocalDate(in), readLocalTime(in));
    }

    static void write(RowEncoder out, OffsetTime value) {
        int offsetSeconds = value.getOffset().getTotalSeconds();
        write(out, value.toLocalTime().toNanoOfDay() - offsetSeconds * NANOS_PER_SECOND);
        write(out, offsetSeconds);
    }

    static OffsetTime readOffsetTime(EncodedInput in) {
        long utcNanos = readLong(in);
        ZoneOffset offset = ZoneOffset.ofTotalSeconds(readInt(in));
        return OffsetTime.of(LocalTime.ofNanoOfDay(utcNanos + offset.getTotalSeconds() * NANOS_PER_SECOND), offset);
    }

    static void write(RowEncoder out, OffsetDateTime value) {
        putSeconds(out, value.toEpochSecond(), value.getNano());
        write(out, value.getOffset().getTotalSeconds());
    }

    static OffsetDateTime readOffsetDateTime(EncodedInput in) {
        long seconds = readLong(in);
        int nanos = getNanos(in);
        ZoneOffset offset = ZoneOffset.ofTotalSeconds(readInt(in));
        return OffsetDateTime.of(LocalDateTime.ofEpochSecond(seconds, nanos, offset), offset);
    }

    static void write(RowEncoder out, ZonedDateTime value) {
        putSeconds(out, value.toEpochSecond(), value.getNano());
        write(out, value.getOffset().getTotalSeconds());
        write(out, value.getZone());
    }

    /** Keeps the instant if the zone's rules have changed. */
    static ZonedDateTime readZonedDateTime(EncodedInput in) {
        return readOffsetDateTime(in).atZoneSameInstant(readZoneId(in));
    }

    /** Offsets sort from east to west. */
    static void write(RowEncoder out, ZoneOffset value) {
        write(out, -value.getTotalSeconds());
    }

    static ZoneOffset readZoneOffset(EncodedInput in) {
        return ZoneOffset.ofTotalSeconds(-readInt(in));
    }

    static void write(RowEncoder out, ZoneId value) {
        write(out, value.getId());
    }

    static ZoneId readZoneId(EncodedInput in) {
        return ZoneId.of(readString(in));
    }

    private static void putSeconds(RowEncoder out, long seconds, int nanos) {
        write(out, seconds);
        out.putInt(nanos);
    }

    private static int getNanos(EncodedInput in) {
        int nanos = in.getInt();
        if (nanos < 0 || nanos >= NANOS_PER_SECOND) {
            throw new MalformedRecordException("a time has " + nanos + " nanoseconds");
        }
        return nanos;
    }

    /** Turns a float's bits into a number in the same order, and back. */
    private static int invertIfNegative(int bits) {
        return bits ^ ((bits >> 31) & Integer.MAX_VALUE);
    }

    private static long invertIfNegative(long bits) {
        return bits ^ ((bits >> 63) & Long.MAX_VALUE);
    }
}
