package dev.shardleaf.internal;

import dev.shardleaf.Snapshot;
import dev.shardleaf.internal.catalog.Catalog;
import dev.shardleaf.internal.snapshot.OpenSnapshot;

/** A {@link Snapshot}: the reads of an {@link OpenSnapshot}, through the codecs of each table. */
public final class TypedSnapshot extends SnapshotReads implements Snapshot {
    TypedSnapshot(Catalog catalog) {
        super(catalog, "snapshot", true);
    }

    @Override
    public void close() {
        snapshot.close();
    }
}
