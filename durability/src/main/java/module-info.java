import org.jspecify.annotations.NullMarked;

/** The log and the checkpoint files of a store in a directory. */
@NullMarked
module dev.shardleaf.durability {
    requires transitive dev.shardleaf.core;
    requires org.agrona;
    requires org.jctools.core;
    requires static transitive org.jspecify;

    exports dev.shardleaf.durability.internal to
            dev.shardleaf;
    exports dev.shardleaf.durability.internal.disk to
            dev.shardleaf;
}
