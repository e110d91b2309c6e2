package dev.shardleaf.internal.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.Change;
import dev.shardleaf.Codecs;
import dev.shardleaf.Durability;
import dev.shardleaf.Range;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.LocalStore;
import dev.shardleaf.internal.changes.ChangeHook;
import dev.shardleaf.internal.durable.FakeDisk;
import dev.shardleaf.internal.durable.FakeStore;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.transfer.Intake;
import dev.shardleaf.internal.transfer.Mode;
import java.util.Objects;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Another thread's error stops the store while a call is inside it. The journal gets no more rows then, so the call must not succeed. */
class StoppedMeanwhileTest {
    private final Error cause = new OutOfMemoryError("planted");
    private final Store store =
            FakeStore.open(new FakeDisk(), Durability.SYNCED, 1 << 20, 512).store();
    private final Table<Long, Long> table = store.table("t", Codecs.LONG, Codecs.LONG);
    private final LocalPartition partition =
            Objects.requireNonNull(LocalStore.catalogOf(store).find("t")).partition(0);

    @AfterEach
    void close() {
        store.close();
    }

    @Test
    void aRangeRemovalIsNotAcknowledged() {
        table.put(1L, 1L);
        partition.watch(new ChangeHook() {
            @Override
            public void changed(RowList before, RowList after, Change.Cause why) {
                stop();
            }

            @Override
            public void cleared() {}

            @Override
            public void lost(Throwable why) {}
        });
        assertThatThrownBy(() -> table.removeRange(Range.between(0L, 2L))).hasCause(cause);
    }

    @Test
    void aSupplyBatchIsNotAcknowledged() {
        RowBuffer rows = new RowBuffer();
        rows.put(Codecs.LONG.toBytes(1L), Codecs.LONG.toBytes(1L));
        Intake intake = Intake.open(partition, Mode.FILL, new Intake.Scratch());
        intake.begin(1);
        assertThatThrownBy(() -> intake.preload(rows, 0, 1, row -> stop())).hasCause(cause);
    }

    /** They may still have one of this store's page ids, which is any address at all in another store. */
    @Test
    void theWritersAreNotLentAgain() {
        WriteScope scope = WriteScope.borrow();
        AtomicWrite commit = AtomicWrite.borrow();
        scope.rows().put(Codecs.LONG.toBytes(1L), Codecs.LONG.toBytes(1L));
        commit.add(partition.table(), scope.rows());
        partition.table().pool().beforeAllocation(this::stop);
        assertThatThrownBy(() -> scope.overwrite(partition.table())).hasCause(cause);
        scope.close();
        commit.close();

        assertThat(WriteScope.borrow()).isNotSameAs(scope);
        assertThat(AtomicWrite.borrow()).isNotSameAs(commit);
    }

    private boolean stop() {
        partition.table().pool().stop(cause);
        return true;
    }
}
