package dev.shardleaf.internal.threads;

import java.lang.ref.Cleaner;

/** Cleans up after what a user let go of without closing it. */
public final class Abandoned {
    /**
     * It uses the JDK's default thread factory. A thread from a factory of ours would refer to our class loader, which refers
     * to this cleaner, so neither could ever be collected.
     */
    public static final Cleaner CLEANER = Cleaner.create();

    private Abandoned() {}
}
