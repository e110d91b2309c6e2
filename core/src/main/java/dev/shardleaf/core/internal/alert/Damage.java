package dev.shardleaf.core.internal.alert;

/** How every {@code verify} reports a broken invariant. */
public final class Damage {
    private Damage() {}

    public static void check(boolean holds, String what, long where) {
        if (!holds) {
            throw new IllegalStateException(
                    "Damaged: " + what + " (" + where + "). Stop writing, and reload the data from its source.");
        }
    }
}
