package dev.shardleaf.internal.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.Codecs;
import dev.shardleaf.Cursor;
import dev.shardleaf.IndexKind;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.Transaction;
import dev.shardleaf.core.internal.row.KeyHasher;
import dev.shardleaf.core.internal.row.Secrets;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SortedWritesTest {
    private final Store store = Store.builder().open();

    @AfterEach
    void verifyAndClose() {
        store.verify();
        store.close();
    }

    /** A hash table hashes a key whenever it sorts or compares it, which counts the work. */
    @Test
    void aShortScanLooksAtFewOfTheTransactionsWrites() {
        int writes = 2_000;
        AtomicLong hashes = new AtomicLong();
        KeyHasher secret = Secrets.fresh();
        KeyHasher counting = (bytes, offset, length) -> {
            hashes.incrementAndGet();
            return secret.of(bytes, offset, length);
        };
        TableOptions options = TableOptions.defaults().index(IndexKind.HASH).partitions(1);
        Table<Long, Long> table = Secrets.fixedTo(counting, () -> store.table("t", Codecs.LONG, Codecs.LONG, options));
        try (Transaction transaction = store.begin()) {
            for (long key = 0; key < writes; key++) {
                transaction.put(table, key, key);
                try (Cursor<Long, Long> cursor = transaction.scan(table)) {
                    assertThat(cursor.next()).isTrue();
                }
            }
        }
        assertThat(hashes.get() / writes).isBetween(1L, 100L);
    }

    @Test
    void aCursorKeepsItsWritesWhileLaterOnesAreSortedAndSwept() {
        Table<Long, String> table = store.table("t", Codecs.LONG, Codecs.STRING);
        try (Transaction transaction = store.begin()) {
            for (long key = 0; key < 10; key++) {
                transaction.put(table, key, "old " + key);
            }
            Cursor<Long, String> cursor = transaction.scan(table);
            for (long key = 0; key < 10; key++) {
                assertThat(cursor.next()).isTrue();
                String later = Long.toString(key).repeat(30_000);
                for (long written = 0; written < 11; written++) {
                    transaction.put(table, written, later);
                }
                try (Cursor<Long, String> fresh = transaction.scan(table, 10L, 11L)) {
                    assertThat(fresh.next() && fresh.value().equals(later)).isTrue();
                }
                assertThat(cursor.value()).isEqualTo("old " + key);
            }
            assertThat(cursor.next()).isFalse();
        }
    }
}
