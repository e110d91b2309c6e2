package dev.shardleaf.internal.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.Batch;
import dev.shardleaf.Change;
import dev.shardleaf.Codecs;
import dev.shardleaf.Store;
import dev.shardleaf.StoreFullException;
import dev.shardleaf.Subscription;
import dev.shardleaf.Table;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.LocalStore;
import dev.shardleaf.internal.catalog.Catalog;
import dev.shardleaf.internal.changes.ChangeHook;
import dev.shardleaf.internal.partition.LocalPartition;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A partition's last listener leaves in the middle of a write. */
class ListenerLeavesTest {
    private final Store store = new LocalStore(32 * 512, 512);
    private final Catalog catalog = LocalStore.catalogOf(store);
    private final Table<Long, String> table = store.table("t", Codecs.LONG, Codecs.STRING);
    private final LocalPartition partition =
            Objects.requireNonNull(catalog.find("t")).partition(0);

    /** Leaves when it hears of a change. */
    private final ChangeHook leaver = new ChangeHook() {
        @Override
        public void changed(RowList before, RowList after, Change.Cause cause) {
            partition.unwatch(this);
        }

        @Override
        public boolean hearsEveryWrite() {
            return true;
        }

        @Override
        public void cleared() {}

        @Override
        public void lost(Throwable cause) {}
    };

    @AfterEach
    void close() {
        store.verify();
        store.close();
    }

    @Test
    void theNextListenerHearsNothingOfThatWrite() {
        partition.watch(leaver);
        Batch<Long, String> batch = table.newBatch();
        table.write(batch.put(1L, "a").put(2L, "b").put(2L, "c"));
        batch.clear();

        List<Long> heard = new CopyOnWriteArrayList<>();
        try (Subscription next = table.listen(change -> heard.add(change.key()))) {
            table.write(batch.put(3L, "d"));
            next.flush();
        }
        assertThat(heard).containsExactly(3L);
    }

    /** Later writers no longer wait for the turn, so that cannot be what protects a result while it waits for room. */
    @Test
    void aClosureThatWaitsForRoomOverwritesNoUpdate() {
        var seconds = new AtomicLong(1);
        var waitsForRoom = new AtomicBoolean();
        var started = new CompletableFuture<Boolean>();
        CompletableFuture<Boolean> other = started.thenApplyAsync(unused -> table.replace(0L, "a", "b"));
        catalog.expiry().useClock(() -> {
            if (waitsForRoom.getAndSet(false)) {
                partition.unwatch(leaver);
                started.complete(true);
                other.copy()
                        .completeOnTimeout(false, 200, TimeUnit.MILLISECONDS)
                        .join();
            }
            return Instant.ofEpochSecond(seconds.get());
        });
        catalog.room().expirer().start(false);
        table.put(0L, "a");
        assertThatThrownBy(() -> LongStream.range(1, 1_000)
                        .forEach(key -> table.put(key, "x".repeat(100), Duration.ofSeconds(1))))
                .isInstanceOf(StoreFullException.class);
        seconds.set(10);
        partition.watch(leaver);

        table.invoke(0L, (key, value) -> {
            waitsForRoom.set(true);
            return value + "y".repeat(2_000);
        });

        assertThat(started).isDone();
        assertThat(other.join())
                .as("a replacement of the row that the closure had read")
                .isFalse();
    }
}
