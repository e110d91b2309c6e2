package dev.shardleaf.core.internal.index;

import org.jspecify.annotations.Nullable;

/** One {@link IndexAccess} for each kind of index, made on first use. Reusable, for one thread at a time. */
public final class IndexScratch {
    private final @Nullable IndexAccess[] byKind = new IndexAccess[2];

    public IndexAccess of(Index index) {
        int kind = index.order().isHashed() ? 1 : 0;
        IndexAccess access = byKind[kind];
        if (access == null) {
            access = index.newAccess();
            byKind[kind] = access;
        }
        return access;
    }
}
