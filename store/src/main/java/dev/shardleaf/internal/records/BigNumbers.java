package dev.shardleaf.internal.records;

import dev.shardleaf.internal.encoding.RowEncoder;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.stream.LongStream;

/**
 * Numbers of any size, in numeric order. A decimal is taken as 0.digits times ten to an exponent:
 *
 * <pre>
 * | sign | exponent | group | group | ... | scale |
 * </pre>
 *
 * A group is 18 digits, padded with zeros on the right, times two, plus one if another follows. Groups of nothing but zeros are
 * left off the end, so 1.0 and 1.00 differ only in their scales. A negative number negates its exponent and inverts its groups,
 * and zero has neither.
 */
final class BigNumbers {
    /** Converting digits takes quadratic time, and a few damaged bytes must not ask for billions of them. */
    private static final int MAX_DIGITS = 10_000;

    private static final int GROUP_DIGITS = 18;
    private static final long[] POWERS_OF_TEN =
            LongStream.iterate(1, power -> power * 10).limit(GROUP_DIGITS + 1).toArray();
    private static final BigInteger GROUP_BASE = BigInteger.TEN.pow(GROUP_DIGITS);

    private static final int COUNT_BELOW = 0;
    private static final int COUNT_ZERO = 0x80;
    private static final int COUNT_ABOVE = 0xFF;

    private BigNumbers() {}

    static void writeInteger(RowEncoder out, BigInteger value) {
        byte[] bytes = value.toByteArray();
        putCount(out, value.signum() < 0 ? -bytes.length : bytes.length);
        out.putBytes(bytes);
    }

    static BigInteger readInteger(EncodedInput in) {
        long count = getCount(in);
        if (count == 0) {
            throw malformed();
        }
        return new BigInteger(in.getBytes(count < 0 ? -count : count));
    }

    static void writeDecimal(RowEncoder out, BigDecimal value) {
        int sign = value.signum();
        out.putByte(sign + 1);
        if (sign != 0) {
            int digits = value.precision();
            putCount(out, sign * ((long) digits - value.scale()));
            if (digits <= GROUP_DIGITS) {
                long unscaled = value.scaleByPowerOfTen(value.scale()).longValue(); // Makes no BigInteger.
                putGroup(out, sign, sign * unscaled * POWERS_OF_TEN[GROUP_DIGITS - digits], false);
            } else {
                putGroups(out, sign, value.unscaledValue().abs(), digits);
            }
        }
        putCount(out, value.scale());
    }

    static BigDecimal readDecimal(EncodedInput in) {
        int sign = in.getTag(3) - 1;
        if (sign == 0) {
            return BigDecimal.valueOf(0, Math.toIntExact(getCount(in)));
        }
        long exponent = sign * getCount(in);
        long first = getGroup(in, sign);
        BigInteger all = null;
        int groupedDigits = GROUP_DIGITS;
        for (long group = first; (group & 1) != 0; groupedDigits += GROUP_DIGITS) {
            if (groupedDigits >= MAX_DIGITS) {
                throw malformed();
            }
            group = getGroup(in, sign);
            all = (all == null ? BigInteger.valueOf(first >> 1) : all)
                    .multiply(GROUP_BASE)
                    .add(BigInteger.valueOf(group >> 1));
        }
        int scale = Math.toIntExact(getCount(in));
        long digits = exponent + scale;
        if (digits < 1 || digits > MAX_DIGITS) {
            throw malformed();
        }
        if (all == null && digits <= GROUP_DIGITS) {
            return BigDecimal.valueOf(sign * (first >> 1) / POWERS_OF_TEN[GROUP_DIGITS - (int) digits], scale);
        }
        BigInteger grouped = all == null ? BigInteger.valueOf(first >> 1) : all;
        BigInteger unscaled = new BigDecimal(grouped, groupedDigits - (int) digits).toBigIntegerExact();
        return new BigDecimal(sign < 0 ? unscaled.negate() : unscaled, scale);
    }

    private static void putGroups(RowEncoder out, int sign, BigInteger magnitude, int digits) {
        if (digits > MAX_DIGITS) {
            throw new IllegalArgumentException(
                    "A BigDecimal has %,d digits, and the limit in a record is %,d. Round it, or store it as a string."
                            .formatted(digits, MAX_DIGITS));
        }
        long[] groups = new long[(digits + GROUP_DIGITS - 1) / GROUP_DIGITS];
        BigInteger rest = magnitude.multiply(BigInteger.TEN.pow(groups.length * GROUP_DIGITS - digits));
        int last = 0;
        for (int i = groups.length - 1; i >= 0; i--) {
            BigInteger[] split = rest.divideAndRemainder(GROUP_BASE);
            rest = split[0];
            groups[i] = split[1].longValue();
            last = groups[i] == 0 ? last : Math.max(last, i);
        }
        for (int i = 0; i <= last; i++) {
            putGroup(out, sign, groups[i], i < last);
        }
    }

    private static void putGroup(RowEncoder out, int sign, long digits, boolean isFollowed) {
        long group = digits << 1 | (isFollowed ? 1 : 0);
        out.putLong(sign < 0 ? ~group : group);
    }

    private static long getGroup(EncodedInput in, int sign) {
        long group = sign < 0 ? ~in.getLong() : in.getLong();
        if (group >>> 1 >= POWERS_OF_TEN[GROUP_DIGITS]) {
            throw malformed();
        }
        return group;
    }

    /** Writes a number that is nearly always small: as one byte, or else as the least or greatest byte and a long. */
    private static void putCount(RowEncoder out, long count) {
        int first = (int) Math.max(COUNT_BELOW, Math.min(COUNT_ABOVE, COUNT_ZERO + count));
        out.putByte(first);
        if (first == COUNT_BELOW || first == COUNT_ABOVE) {
            Scalars.write(out, count);
        }
    }

    private static long getCount(EncodedInput in) {
        int first = in.getByte();
        return first == COUNT_BELOW || first == COUNT_ABOVE ? Scalars.readLong(in) : first - COUNT_ZERO;
    }

    private static MalformedRecordException malformed() {
        return new MalformedRecordException("a number's digits are out of range");
    }
}
