package dev.shardleaf.internal;

import dev.shardleaf.Codecs;
import dev.shardleaf.Table;
import dev.shardleaf.internal.partition.RawTable;

/** Gives codecs to the tables of a catalog that has no store. */
public final class TypedTables {
    private TypedTables() {}

    public static Table<String, String> ofStrings(RawTable table) {
        return new TypedTable<>(new Schema<>(table, Codecs.STRING, Codecs.STRING));
    }
}
