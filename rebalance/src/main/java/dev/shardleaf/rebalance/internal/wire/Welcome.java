package dev.shardleaf.rebalance.internal.wire;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A supplier accepts a transfer. The frame's header names the session and the last request applied in it.
 *
 * <p>A table has at most 256 properties. The demander compares these with its own table's, and ignores page sizes:
 *
 * <ul>
 *   <li>{@code partition count}, a decimal number, must match.
 *   <li>{@code index}, which is {@code TREE} or {@code HASH}, must match.
 *   <li>{@code partitioner}, a name such as the default {@code hash}, must match.
 *   <li>{@code key codec} and {@code value codec} hold a built-in codec's name, such as {@code LONG} or
 *       {@code composite(STRING, INT)}, or a record's shape as {@code docs/disk-format.md} gives it. They are empty for
 *       a custom codec, and {@code unknown} after a salvage. They must match unless either is {@code unknown}, the
 *       demander's is empty, or the demander's is {@code BYTES} and the supplier's is empty or a record. Value records
 *       also match if one only adds components at the end of the other. The demander keeps the longer.
 *   <li>{@code metadata}, the table's own text, is left out if empty. It must match if both tables have one.
 * </ul>
 *
 * <p>The other properties need not match. All numbers are decimal.
 *
 * <ul>
 *   <li>{@code start owning} is {@code true} or {@code false}.
 *   <li>{@code fill factor} is from 0.1 to 1, and left out if it is 1.
 *   <li>{@code evict when full} is {@code true}, or left out.
 *   <li>{@code time to live} and {@code expire after access} are milliseconds, from 1, or left out.
 *   <li>{@code max memory} is bytes, from 16,384, or left out.
 *   <li>{@code changed at} says when eviction, expiry or {@code max memory} last changed, in milliseconds since 1970,
 *       and is left out if they never have. The demander adopts those four properties if this time is later than its
 *       own.
 * </ul>
 *
 * @param rows how many rows the partitions that were asked for hold now
 * @param tables the properties of each table, in the order of the {@link Hello}
 */
public record Welcome(int timeoutMillis, long rows, List<Map<String, String>> tables) {
    private static final int MAX_PROPERTIES = 256;

    public FieldWriter writeTo(FieldWriter out) {
        out.putInt(timeoutMillis).putLong(rows).putInt(tables.size());
        for (Map<String, String> properties : tables) {
            out.putInt(properties.size());
            for (Map.Entry<String, String> property : properties.entrySet()) {
                out.putString(property.getKey()).putString(property.getValue());
            }
            if (out.size() > FrameHeader.FRAME_BYTES) {
                throw WireException.violation(
                        "the tables' metadata together is too large for a frame; pull them in several transfers");
            }
        }
        return out;
    }

    public static Welcome readFrom(FieldReader in) {
        int timeoutMillis = in.getInt("timeout", 1, Integer.MAX_VALUE);

        long rows = in.getLong();
        List<Map<String, String>> tables = new ArrayList<>();
        for (int table = in.getInt("number of tables", 1, Hello.MAX_TABLES); table > 0; table--) {
            Map<String, String> properties = new LinkedHashMap<>();
            for (int i = in.getInt("number of properties", 0, MAX_PROPERTIES); i > 0; i--) {
                properties.put(in.getString(), in.getString());
            }
            tables.add(properties);
        }
        return new Welcome(timeoutMillis, rows, tables);
    }
}
