package dev.shardleaf.btree.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.core.internal.index.EntryUpdater;
import dev.shardleaf.core.internal.index.IndexAccess;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.page.Reservation;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import java.nio.ByteBuffer;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/** A tree of numbered keys, reached as a store reaches it, beside a map of what it must hold. */
final class TestTree {
    static final int PAGE_BYTES = 512;

    final PagePool pool;
    final PageOwner owner;
    final Tree tree;
    final NavigableMap<Integer, Long> model = new TreeMap<>();

    private final IndexAccess access;

    TestTree(PagePool pool, int maxKeysPerNode) {
        this.pool = pool;
        this.owner = new PageOwner(pool);
        this.tree = new Tree(owner, maxKeysPerNode);
        this.access = tree.newAccess();
    }

    static PagePool newPool(int pages) {
        return new PagePool((long) pages * PAGE_BYTES, PAGE_BYTES, "closed");
    }

    static byte[] key(int id) {
        return ByteBuffer.allocate(Integer.BYTES).putInt(id).array();
    }

    static int idOf(byte[] key) {
        return ByteBuffer.wrap(key).getInt();
    }

    static RowBuffer keys(int... ids) {
        var keys = new RowBuffer();
        IntStream.of(ids).forEach(id -> keys.remove(key(id)));
        return keys;
    }

    /** Fills the leaves of an empty tree with the keys 0, 10, 20 and so on. Each has its id plus one as its link. */
    void fill(int leaves) {
        put(IntStream.range(0, leaves * tree.maxKeysPerNode).map(i -> 10 * i).toArray());
    }

    void put(int... ids) {
        write(id -> id + 1L, ids);
    }

    void remove(int... ids) {
        write(id -> Link.NONE, ids);
    }

    void removeIf(IntPredicate doomed) {
        remove(model.keySet().stream().mapToInt(id -> id).filter(doomed).toArray());
    }

    void write(IntToLongFunction linkOfId, int... ids) {
        access.update(tree, keys(ids), 0, ids.length, new Updater(linkOfId, ids), false);
    }

    long leafOf(int id) {
        var path = new Descent();
        assertThat(path.toLeaf(tree, key(id), 0, Integer.BYTES)).isTrue();
        return path.leaf();
    }

    long rootPage() {
        return pool.address(Tree.pageIdOf(tree.root()));
    }

    /** Runs {@code action} as if a writer were at the key's leaf. */
    void whileReserved(int id, Runnable action) {
        long leaf = leafOf(id);
        assertThat(Reservation.tryAcquire(leaf)).isTrue();
        try {
            action.run();
        } finally {
            Reservation.release(leaf);
        }
    }

    /** Also checks that no lock is still held. */
    void verify() {
        var found = new TreeMap<Integer, Long>();
        owner.verify(tree.verify((key, link) -> found.put(idOf(key), link)));
        assertThat(found).isEqualTo(model);
        assertThat(tree.shapeLock.isLocked()).isFalse();
        IntStream.rangeClosed(1, pool.highestTakenId()).filter(pool::exists).forEach(pageId -> {
            assertThat(Reservation.tryAcquire(pool.address(pageId))).isTrue();
            Reservation.release(pool.address(pageId));
        });
    }

    /** Gives each key a link, and keeps the model in step with what the tree says that it applied. */
    class Updater implements EntryUpdater {
        private final IntToLongFunction linkOfId;
        private final int[] ids;

        Updater(IntToLongFunction linkOfId, int... ids) {
            this.linkOfId = linkOfId;
            this.ids = ids;
        }

        @Override
        public long decide(int row, long current) {
            assertThat(current).isEqualTo(model.getOrDefault(ids[row], Link.NONE));
            return linkOfId.applyAsLong(ids[row]);
        }

        @Override
        public void settle(int row, long previous, long decided, boolean applied) {
            if (applied) {
                model.compute(ids[row], (id, old) -> decided == Link.NONE ? null : decided);
            }
        }
    }
}
