package dev.shardleaf.core.internal.standalone;

import dev.shardleaf.core.internal.row.Link;

/** The checks on the links and arrays that users pass. */
public final class LinkChecks {
    private LinkChecks() {}

    public static void checkLength(int rows, long[] array, String name) {
        if (array.length < rows) {
            throw new IllegalArgumentException("The batch has %d rows, and %s has room for %d. Pass a longer array."
                    .formatted(rows, name, array.length));
        }
    }

    public static void checkDistinct(long[] links, long[] previous) {
        if (links == previous) {
            throw new IllegalArgumentException("links and previous are the same array. Pass two.");
        }
    }

    static long checkLink(long link) {
        if (link < 0 || link > Link.MAX) {
            throw new IllegalArgumentException(
                    "The link is " + link + ". Use one from 1 to 2^48 - 1, or ABSENT to remove the key.");
        }
        return link;
    }
}
