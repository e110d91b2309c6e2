package dev.shardleaf.internal.threads;

import java.lang.ref.Cleaner;

/** Cleans up after what a user let go of without closing it. */
public final class Abandoned {
    /**
     * It has the JDK's own kind of thread. One that we made would refer to our class loader, which refers to this, and
     * so neither would ever go.
     */
    public static final Cleaner CLEANER = Cleaner.create();

    private Abandoned() {}
}
