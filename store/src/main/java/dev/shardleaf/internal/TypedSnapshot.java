package dev.shardleaf.internal;

import dev.shardleaf.Snapshot;
import dev.shardleaf.internal.catalog.Catalog;
import dev.shardleaf.internal.snapshot.View;

/** A {@link Snapshot}: encodes keys for a view, and decodes its rows. */
public final class TypedSnapshot extends ViewReads implements Snapshot {
    TypedSnapshot(Catalog catalog) {
        super(View.open(catalog, "snapshot", true));
    }

    @Override
    public void close() {
        view.close();
    }
}
