package dev.shardleaf.internal.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.Codecs;
import dev.shardleaf.Race;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.internal.LocalStore;
import dev.shardleaf.internal.partition.RawTable;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.Test;

class WaitingWriterTest {
    @Test
    @SuppressWarnings("LockNotBeforeTry")
    void takesItsWorkingMemoryOnlyOnceTheTurnIsFree() throws Exception {
        try (Store store = Store.builder().open()) {
            TableOptions options = TableOptions.defaults().partitions(1).evictWhenFull(true);
            Table<Long, Long> table = store.table("t", Codecs.LONG, Codecs.LONG, options);
            RawTable raw = Objects.requireNonNull(LocalStore.catalogOf(store).find("t"));
            WriteScope scope = new WriteScope();
            scope.rows().put(Codecs.LONG.toBytes(1L), Codecs.LONG.toBytes(2L));

            ReentrantLock turn = raw.partition(0).locks.turn();
            turn.lock();
            Race writer = new Race().workers(1, unused -> scope.overwrite(raw));
            while (!turn.hasQueuedThreads()) {
                LockSupport.parkNanos(100_000);
            }
            long waitingBytes = scope.heapBytes();
            turn.unlock();
            writer.finish();

            assertThat(waitingBytes).isLessThan(scope.heapBytes());
            assertThat(table.get(1L)).isEqualTo(2L);
            store.verify();
        }
    }
}
