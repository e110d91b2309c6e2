package dev.shardleaf.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.shardleaf.StoreFullException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MemoryCapTest {
    private static final int CAP = 4 << 20;
    private static final String KILOBYTE = "x".repeat(1000);

    private final ShardleafStores stores = ShardleafStores.withMaxMemory(CAP);

    @TempDir
    Path directory;

    @Test
    void tasksShareOneCapAndGiveTheirPartBack() {
        try (Task first = inMemory();
                Task second = new Task(stores.persistentKeyValueStore("rows"), directory, Task.AT_LEAST_ONCE)) {
            fill(first, 3000);
            assertThatThrownBy(() -> fill(second, 3000))
                    .isInstanceOf(ProcessorStateException.class)
                    .hasMessageContainingAll("Store 'rows' of task 0_0", "%,d bytes".formatted(CAP), "withMaxMemory")
                    .hasCauseInstanceOf(StoreFullException.class);
            assertThat(stores.reservedBytes()).isLessThanOrEqualTo(CAP);
            assertThat(second.store.delete(Task.key("0"))).hasSize(1000);

            first.close();
            fill(second, 3000);
            first.init();
            first.put("a", "1");
            second.close();
            assertThat(stores.reservedBytes()).isLessThan(CAP / 4);
            assertThat(first.rows()).containsExactly("a=1");
            stores.verify();
        }
        assertThat(stores.usedBytes()).isZero();
        assertThat(stores.reservedBytes()).isZero();
    }

    @Test
    void rowsThatDoNotFitOnOpeningStayOnTheDisk() {
        try (Task large = new Task(stores.persistentKeyValueStore("rows"), directory, Task.AT_LEAST_ONCE)) {
            fill(large, 3000);
            large.close();
            try (Task other = inMemory()) {
                fill(other, 3000);
                long used = stores.usedBytes();
                assertThatThrownBy(large::init)
                        .isInstanceOf(ProcessorStateException.class)
                        .hasMessageContaining("no room");
                assertThat(large.store.isOpen()).isFalse();
                assertThat(stores.usedBytes()).isLessThanOrEqualTo(used);
            }
            large.init();
            assertThat(large.store.approximateNumEntries()).isEqualTo(3000);
            stores.verify();
        }
    }

    @ParameterizedTest(name = "beside {0} rows of another store")
    @ValueSource(ints = {500, 5000})
    void aBatchThatRunsOutOfRoomChangesNothing(int otherRows) {
        try (Task task = new Task(stores.persistentKeyValueStore("rows"), directory, Task.AT_LEAST_ONCE);
                Task other = inMemory()) {
            fill(task, 300);
            List<String> rows = task.rows();
            assertThat(catchThrowable(() -> fill(other, otherRows)) != null).isEqualTo(otherRows == 5000);
            var batch = new ArrayList<KeyValue<Bytes, byte[]>>();
            for (int i = 0; i < 5000; i++) {
                batch.add(KeyValue.pair(Task.key("" + i), i < 100 ? null : new byte[i < 200 ? 10 : 1500]));
            }
            assertThatThrownBy(() -> task.store.putAll(batch)).hasMessageContaining("no room");
            assertThat(task.rows()).isEqualTo(rows);
            other.close();
            task.close();
            task.init();
            assertThat(task.rows()).isEqualTo(rows);
            stores.verify();
        }
    }

    @Test
    void aRestoreThatRunsOutOfRoomIsNeitherReadNorCommitted() {
        try (Task task = new Task(stores.persistentKeyValueStore("rows"), directory, Task.AT_LEAST_ONCE)) {
            task.offset();
            task.put("a", "1");
            task.commit(0);
            var records = IntStream.range(0, 5000)
                    .mapToObj(i ->
                            new ConsumerRecord<>("log", 0, i, Task.key("" + i).get(), new byte[1000]))
                    .toList();
            assertThatThrownBy(() -> task.restore(records)).hasMessageContaining("no room");
            assertThatThrownBy(task::rows).hasMessageContaining("no room");
            assertThatThrownBy(() -> task.commit(5000)).hasMessageContaining("no room");
            task.init();
            assertThat(task.offset()).isZero();
            assertThat(task.rows()).containsExactly("a=1");
        }
    }

    @Test
    void aWaitingWriteIsNotMissedWhenOthersHaveTakenItsRoom() {
        try (Task first = inMemory();
                Task second = inMemory()) {
            fill(first, 60);
            assertThatThrownBy(() -> fill(second, 5000)).hasMessageContaining("no room");
            assertThatThrownBy(() -> first.store.get(Task.key("59"))).hasMessageContaining("no room");
            assertThatThrownBy(() -> first.commit(0)).hasMessageContaining("no room");
            second.close();
            assertThat(first.rows()).hasSize(60);
            stores.verify();
        }
    }

    @Test
    void aPutThatThrowsAmidARewriteHasNoEffect() {
        var rewriteSoon = Task.with(Task.AT_LEAST_ONCE, HostSettings.MIN_REWRITE_BYTES_CONFIG, 1L << 20);
        try (Task task = new Task(stores.persistentKeyValueStore("rows"), directory, rewriteSoon);
                Task other = inMemory()) {
            for (int i = 0; !Files.exists(task.file("rows.next")); i++) {
                task.put("" + i % 200, KILOBYTE);
            }
            task.commit(0);
            for (int i = 0; i < 20; i++) {
                task.put("waits", "" + i);
            }
            assertThatThrownBy(() -> fill(other, 5000)).hasMessageContaining("no room");

            var accepted = new AtomicInteger();
            assertThatThrownBy(() -> {
                        for (; accepted.get() < 100; accepted.incrementAndGet()) {
                            task.put("new" + accepted, KILOBYTE.repeat(20));
                        }
                    })
                    .hasMessageContaining("no room");
            other.close();
            assertThat(task.store.approximateNumEntries()).isEqualTo(201 + accepted.get());
            stores.verify();
        }
    }

    @Test
    void nearTheCapEachPutLearnsWhetherItFits() {
        try (Task task = inMemory()) {
            var accepted = new AtomicInteger();
            assertThatThrownBy(() -> {
                        for (; accepted.get() < 5000; accepted.incrementAndGet()) {
                            task.put("" + accepted, KILOBYTE);
                        }
                    })
                    .hasMessageContaining("no room");
            assertThat(task.store.approximateNumEntries()).isEqualTo(accepted.get());
            stores.verify();
        }
    }

    @Test
    void aValuePastTheLimitIsRefused() {
        try (Task task = new Task(stores.persistentKeyValueStore("rows"), directory, Task.AT_LEAST_ONCE)) {
            task.store.putAll(List.of(KeyValue.pair(Task.key("gone"), new byte[200_000])));
            task.store.delete(Task.key("gone"));
            assertThatThrownBy(() -> task.store.put(Task.key("a"), new byte[(16 << 20) + 1]))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("16");
            var batch = List.of(
                    KeyValue.pair(Task.key("a"), new byte[1]), KeyValue.pair(Task.key("b"), new byte[(16 << 20) + 1]));
            assertThatThrownBy(() -> task.store.putAll(batch)).isInstanceOf(IllegalArgumentException.class);
            assertThat(task.rows()).isEmpty();
            task.close();
            task.init();
            assertThat(task.rows()).isEmpty();
        }
    }

    private Task inMemory() {
        return new Task(stores.inMemoryKeyValueStore("rows"), directory, Task.AT_LEAST_ONCE);
    }

    private static void fill(Task task, int rows) {
        for (int i = 0; i < rows; i++) {
            task.put("" + i, KILOBYTE);
        }
    }
}
