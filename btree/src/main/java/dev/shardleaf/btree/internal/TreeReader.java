package dev.shardleaf.btree.internal;

import dev.shardleaf.core.internal.index.IndexAccess;
import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.row.Link;
import org.jspecify.annotations.Nullable;

/** Looks up one key at a time. */
public final class TreeReader {
    private static final long RETRY = -1;

    private final Descent path = new Descent();

    /** Returns the key's link or {@link Link#NONE}. What the fetcher last got for that link is the key's own row. */
    public long find(Tree tree, byte[] key, int offset, int length, IndexAccess.@Nullable Fetcher fetcher) {
        for (int attempt = 0; path.toLeaf(tree, key, offset, length); attempt++) {
            long link = RETRY;
            if (attempt < Latch.OPTIMISTIC_ATTEMPTS) {
                link = readLeaf(tree, key, offset, length, fetcher);
            } else if (path.latchLeaf(tree)) {
                try {
                    link = readLeaf(tree, key, offset, length, fetcher);
                } finally {
                    Latch.unlockUnchanged(path.leaf());
                }
            }
            if (link != RETRY) {
                return link;
            }
        }
        return Link.NONE;
    }

    private long readLeaf(Tree tree, byte[] key, int offset, int length, IndexAccess.@Nullable Fetcher fetcher) {
        int slot = path.searchLeaf(tree, key, offset, length, fetcher);
        long link = slot < 0 ? Link.NONE : NodePage.value(path.leaf(), slot);
        if (link != Link.NONE && fetcher != null) {
            if (!path.validateLeaf()) {
                return RETRY; // Stop now: the leaf's old version comes back if its latch holder changes nothing.
            }
            fetcher.fetch(link);
        }
        // A row is freed only after its entry has changed, so an unchanged leaf vouches for the row too.
        return path.validateLeaf() ? link : RETRY;
    }
}
