package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The reads that allocate nothing. */
class LendingReadsTest {
    private final Store store = Store.builder().open();

    @AfterEach
    void verify() {
        try (store) {
            store.verify();
        }
    }

    @ParameterizedTest
    @EnumSource
    void reusedResultsAgreeWithAModel(IndexKind index) {
        Table<Long, String> table = store.table(
                "t", Codecs.LONG, Codecs.STRING, TableOptions.defaults().index(index));
        Map<Long, String> model = new HashMap<>();
        Results<String> results = table.newResults();
        SplittableRandom random = new SplittableRandom(1);
        for (int round = 0; round < 60; round++) {
            for (long key : random.longs(10, -200, 200).toArray()) {
                model.put(key, "v".repeat(random.nextInt(8) == 0 ? 70_000 : random.nextInt(40)));
                table.put(key, model.get(key));
            }
            List<Long> keys =
                    random.longs(random.nextInt(200), -200, 200).boxed().toList();
            table.getAll(keys, results);
            assertThat(results.size()).isEqualTo(keys.size());
            for (int i = 0; i < keys.size(); i++) {
                assertThat(results.value(i)).isEqualTo(model.get(keys.get(i)));
                assertThat(textOf(results.valueBytes(i))).isEqualTo(model.get(keys.get(i)));
            }
        }
    }

    @Test
    void resultsOfAFailedCallAreEmptyAndMistakesAreRefused() {
        Table<Long, String> table = store.table("t", Codecs.LONG, Codecs.STRING);
        Results<String> results = table.newResults();
        List<Long> keys = new ArrayList<>(LongStream.range(0, 100).boxed().toList());
        keys.add(null);
        assertThatThrownBy(() -> table.getAll(keys, results)).isInstanceOf(NullPointerException.class);
        assertThat(results.size()).isZero();
        assertThatIllegalArgumentException().isThrownBy(() -> results.value(0)).withMessageContaining("0 keys");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> store.table("u", Codecs.LONG, Codecs.STRING).getAll(List.of(), results))
                .withMessageContaining("another table");
    }

    @Test
    void aCursorLendsEachRowWhateverWasDoneToTheLastBuffer() {
        Table<Long, String> table = store.table(
                "t", Codecs.LONG, Codecs.STRING, TableOptions.defaults().partitions(3));
        for (long key = -300; key < 300; key++) {
            table.put(key, valueOf(key));
        }
        long expected = -300;
        try (Cursor<Long, String> cursor = table.scan()) {
            for (; cursor.next(); expected++) {
                ByteBuffer key = cursor.keyBytes();
                ByteBuffer value = cursor.valueBytes();
                assertThat(cursor.longKey()).isEqualTo(expected);
                assertThat(key.remaining()).isEqualTo(Long.BYTES);
                assertThat(key.getLong() ^ Long.MIN_VALUE).isEqualTo(expected);
                assertThat(textOf(value)).isEqualTo(valueOf(expected));
                assertThat(value.isReadOnly()).isTrue();
                key.order(ByteOrder.LITTLE_ENDIAN).limit(0);
            }
            assertThatThrownBy(cursor::keyBytes).isInstanceOf(IllegalStateException.class);
        }
        assertThat(expected).isEqualTo(300);
    }

    @Test
    void onlyLongKeysAreGivenUnboxed() {
        Table<String, String> table = store.table("t", Codecs.STRING, Codecs.STRING);
        table.put("12345678", "");
        try (Cursor<String, String> cursor = table.scan()) {
            cursor.next();
            assertThatThrownBy(cursor::longKey)
                    .isInstanceOf(UnsupportedOperationException.class)
                    .hasMessageContaining("Codecs.LONG");
        }
    }

    @Test
    void aBufferThatIsTooSmallIsToldTheLength() {
        Table<Long, String> table = store.table("t", Codecs.LONG, Codecs.STRING);
        table.put(1L, "Grace");
        ByteBuffer buffer = ByteBuffer.allocate(6).position(2);
        assertThatThrownBy(() -> table.get(1L, buffer))
                .isInstanceOfSatisfying(
                        BufferTooSmallException.class,
                        small -> assertThat(small.neededBytes()).isEqualTo(5));
        assertThat(buffer.position()).isEqualTo(2);
    }

    @Test
    void nothingIsAllocatedForARow() {
        Table<Long, String> table = store.table("t", Codecs.LONG, Codecs.STRING);
        List<Long> keys = LongStream.range(1000, 61_000).boxed().toList();
        keys.forEach(key -> table.put(key, "v"));
        Results<String> results = table.newResults();
        Runnable readAll = () -> {
            table.getAll(keys, results);
            try (Cursor<Long, String> cursor = table.scan()) {
                for (int i = 0; cursor.next(); i++) {
                    if (cursor.longKey() != keys.get(i) || !cursor.valueBytes().equals(results.valueBytes(i))) {
                        throw new AssertionError(i);
                    }
                }
            }
        };
        readAll.run();
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        readAll.run();
        assertThat((threads.getCurrentThreadAllocatedBytes() - before) / keys.size())
                .as("bytes for each row; an object takes 16")
                .isLessThan(8);
    }

    private static String valueOf(long key) {
        return Long.toString(key).repeat(key % 50 == 0 ? 5_000 : 1);
    }

    private static String textOf(ByteBuffer bytes) {
        return bytes == null ? null : StandardCharsets.UTF_8.decode(bytes).toString();
    }
}
