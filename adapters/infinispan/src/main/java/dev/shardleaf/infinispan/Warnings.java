package dev.shardleaf.infinispan;

/** The adapter's one logger. */
final class Warnings {
    private Warnings() {}

    static void warn(String message) {
        System.getLogger("dev.shardleaf.infinispan").log(System.Logger.Level.WARNING, message);
    }
}
