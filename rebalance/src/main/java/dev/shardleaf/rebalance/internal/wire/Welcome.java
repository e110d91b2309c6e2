package dev.shardleaf.rebalance.internal.wire;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A supplier accepts a transfer. The frame's header names the session and the last request applied in it.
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
