import org.jspecify.annotations.NullMarked;

/** A store's statistics as Micrometer meters. */
@NullMarked
@SuppressWarnings("requires-transitive-automatic") // Micrometer is an automatic module.
module dev.shardleaf.micrometer {
    requires transitive dev.shardleaf;
    requires transitive micrometer.core;

    exports dev.shardleaf.micrometer;
}
