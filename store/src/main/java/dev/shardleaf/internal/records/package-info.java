/**
 * Encodes Java records for {@code Codecs.record}. It works out a record's shape once, by reflection, and composes
 * method handles that write and read it. It knows nothing of tables.
 *
 * <h2>The format</h2>
 *
 * <p>This encoding is stored and sent, and never changes. Each component's encoding shows where it ends, and sorts as
 * its values do. The components lie end to end, and each that is not primitive starts with 0 for null, or else 1.
 * Numbers are big-endian, and a signed number has its top bit flipped. Sizes in bytes are in parentheses.
 *
 * <ul>
 *   <li>{@code boolean}: 0 or 1. {@code char}: unsigned (2). An enum: its ordinal (2).
 *   <li>{@code byte}, {@code short}, {@code int}, {@code long}: signed (1, 2, 4, 8).
 *   <li>{@code float}, {@code double}: its bits as a signed number, with all but the sign inverted if it is negative.
 *       There is only one NaN.
 *   <li>{@code String}, {@code byte[]}: the UTF-8 or the bytes, with {@code 00 FF} for each zero, and then
 *       {@code 00 00}. In a table's value, an array is instead {@code 00 01}, its length (4) and its bytes.
 *   <li>{@code UUID}: its two halves, unsigned (16).
 *   <li>{@code BigInteger}: its number of bytes as a count, negated for a negative number, and then its shortest two's
 *       complement.
 *   <li>{@code BigDecimal}: its sign plus 1 (1); unless it is zero, its exponent as a count and its groups of digits (8
 *       each), as {@link BigNumbers} describes; and its scale as a count.
 *   <li>{@code Instant}, {@code Duration}: signed seconds (8), nanoseconds (4).
 *   <li>{@code Year}, {@code YearMonth}, {@code MonthDay}, {@code LocalDate}: whichever it has of the signed year (4),
 *       the month (1) and the day (1).
 *   <li>{@code LocalTime}: nanoseconds of the day (8). {@code LocalDateTime}: a date and then a time.
 *   <li>{@code OffsetTime}: signed nanoseconds of the day less the offset (8), and then the offset in signed seconds
 *       (4).
 *   <li>{@code OffsetDateTime}, {@code ZonedDateTime}: the instant, the offset in signed seconds (4), and the zone if
 *       it has one.
 *   <li>{@code ZoneId}: its id as a string. {@code ZoneOffset}: its seconds negated, signed (4).
 *   <li>{@code Period}: signed years, months and days (4 each).
 *   <li>{@code List}: for each element, 1 if it is null, or else 2 and the element; and then 0.
 *   <li>A nested record: its components.
 * </ul>
 *
 * <p>A <em>count</em> from -127 to 126 is one byte, the count plus 128. Any other count is {@code 00} if it is negative
 * or else {@code FF}, followed by a signed long.
 *
 * <p>A table's value leaves off its last components while they are null or zero. Among a table's properties, the
 * codec's name is the record's shape, such as
 * {@code record(id long, state enum(NEW, PAID), lines list(record(item String, count Integer)))}.
 */
@NullMarked
package dev.shardleaf.internal.records;

import org.jspecify.annotations.NullMarked;
