package dev.shardleaf.rebalance.internal.wire;

import dev.shardleaf.internal.transfer.TransferStore;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** The names in a {@link FrameType#TABLES} frame. */
public final class TableNames {
    /** Leaves room in the frame for the {@link Token}'s proof. */
    private static final int MAX_BYTES = FrameHeader.FRAME_BYTES - 1024;

    private TableNames() {}

    public static FieldWriter writeTo(FieldWriter out, Collection<String> names) {
        out.putInt(names.size());
        for (String name : names) {
            if (out.putString(name).size() > MAX_BYTES) {
                throw WireException.violation(
                        "the supplier has too many tables to list; serve them from several stores");
            }
        }
        return out;
    }

    public static List<String> readFrom(FieldReader in) {
        List<String> names = new ArrayList<>();
        for (int left = in.getInt("number of tables", 0, Integer.MAX_VALUE); left > 0; left--) {
            String name = in.getString();
            try {
                TransferStore.checkTableName(name);
            } catch (IllegalArgumentException e) {
                throw WireException.violation("a table's name is empty or too long");
            }
            names.add(name);
        }
        return names;
    }
}
