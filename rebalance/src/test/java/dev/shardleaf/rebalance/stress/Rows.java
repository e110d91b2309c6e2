package dev.shardleaf.rebalance.stress;

import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.shardleaf.Cursor;
import dev.shardleaf.IndexKind;
import dev.shardleaf.Timed;
import java.util.Map;
import java.util.Objects;

/** Reads and compares rows, with messages that name the first key that differs. */
final class Rows {
    private static final int SHOWN_CHARS = 24;

    private Rows() {}

    /** Adds what a cursor yields, and checks that no key comes twice or, in a tree, out of order. */
    static void drain(Cursor<Long, String> cursor, Node node, TableKind table, Map<Key, Timed<String>> rows) {
        try (cursor) {
            for (long last = Long.MIN_VALUE; cursor.next(); last = cursor.key()) {
                Key key = node.key(table, cursor.key());
                assertTrue(table.index == IndexKind.HASH || key.id() > last, () -> key + " came out of order.");
                assertNull(rows.put(key, new Timed<>(cursor.value(), cursor.deadline())), () -> key + " came twice.");
            }
        }
    }

    static void assertSame(String where, Map<Key, Timed<String>> expected, Map<Key, Timed<String>> found) {
        expected.forEach((key, row) -> assertSame(where, key, row, found.get(key)));
        found.forEach((key, row) -> assertSame(where, key, expected.get(key), row));
    }

    static void assertSame(String where, Key key, Timed<String> expected, Timed<String> found) {
        if (!Objects.equals(expected, found)) {
            throw new AssertionError(
                    "In %s, %s is %s and should be %s.".formatted(where, key, describe(found), describe(expected)));
        }
    }

    static String valueOf(Timed<String> row) {
        return row == null ? null : row.value();
    }

    static String describe(Timed<String> row) {
        if (row == null) {
            return "absent";
        }
        String start =
                row.value().substring(0, Math.min(SHOWN_CHARS, row.value().length()));
        return "'%s' (%d bytes, until %s)".formatted(start, row.value().length(), row.deadline());
    }
}
