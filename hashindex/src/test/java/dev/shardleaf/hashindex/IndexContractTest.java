package dev.shardleaf.hashindex;

import static dev.shardleaf.hashindex.HashIndex.ABSENT;
import static dev.shardleaf.hashindex.HashIndex.NOT_APPLIED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.shardleaf.core.LinkUpdater;
import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.PageMemory;
import dev.shardleaf.core.RowBatch;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.hashindex.AnyIndex.Kind;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Everything that both public indexes promise. */
@Timeout(120)
@ParameterizedClass
@EnumSource(Kind.class)
class IndexContractTest {
    private static final int LENGTH = Boolean.getBoolean("shardleaf.long") ? 100 : 1;
    private static final int KEYS = 400;

    private final PageMemory memory = PageMemory.open(8 << 20, 512);
    private final Map<ByteBuffer, Long> model = new HashMap<>();
    private final AnyIndex index;

    IndexContractTest(Kind kind) {
        index = kind.open(memory);
    }

    @AfterEach
    void closingFreesEveryPage() {
        index.close();
        assertThat(memory.usedBytes()).isZero();
        memory.close();
    }

    /** Allocations fail at random in half of the rounds. */
    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2})
    void agreesWithAMap(long seed) {
        var random = new SplittableRandom(seed);
        for (int round = 0; round < 250 * LENGTH; round++) {
            boolean removing = round / 25 % 2 == 1;
            int failAfter = random.nextBoolean() ? random.nextInt(12) : Integer.MAX_VALUE;
            RowBatch batch = batch(random.ints(random.nextInt(1, 2 << random.nextInt(9)), 0, KEYS));
            long[] links = random.longs(batch.size(), 1, 1L << 48)
                    .map(link -> link % 10 < (removing ? 9 : 1) ? ABSENT : link)
                    .toArray();
            failAllocationsAfter(failAfter);
            write(batch, links, random.nextBoolean());
            index.verify();

            long[] found = new long[KEYS];
            index.findAll(batch(IntStream.range(0, KEYS)), found);
            assertThat(found)
                    .isEqualTo(IntStream.range(0, KEYS)
                            .mapToLong(id -> expected(key(id)))
                            .toArray());
            assertThat(index.find(batch.key(0))).isEqualTo(expected(batch.key(0)));
            assertThat(index.size()).isEqualTo(model.size());
        }
        assertThat(contents()).isEqualTo(model);
    }

    @Test
    void removingNeedsNoPageAndFreesThemAll() {
        IntStream.range(0, KEYS).forEach(id -> index.put(key(id), id + 1L));
        ((PagePool) memory).beforeAllocation(() -> {
            throw new AssertionError("A removal asked for a page.");
        });
        index.removeAll(batch(IntStream.range(0, KEYS / 2)), new long[KEYS]);
        for (AnyIndex.Cursor cursor = index.cursor(); cursor.next(); index.verify()) {
            assertThat(index.remove(cursor.key())).isEqualTo(cursor.link());
        }
        assertThat(memory.usedBytes()).isZero();
    }

    @Test
    void aClosureThatThrowsLeavesEachKeyOldOrNew() {
        RowBatch batch = batch(IntStream.range(0, KEYS));
        long[] previous = new long[KEYS];
        int[] calls = {0};
        var planted = new AssertionError("planted");
        LinkUpdater failing = (row, link) -> {
            if (++calls[0] > 150) {
                throw planted;
            }
            return 7;
        };
        assertThatThrownBy(() -> index.invokeAll(batch, failing, previous)).isSameAs(planted);
        assertThat(index.size()).isEqualTo(150);
        for (int id = 0; id < KEYS; id++) {
            assertThat(index.find(key(id))).isEqualTo(previous[id] == NOT_APPLIED ? ABSENT : 7);
        }
        index.verify();
    }

    @Test
    void aClosureMayReadButNotWriteAnIndex() {
        index.put(key(1), 5);
        assertThat(index.invoke(key(2), link -> index.find(key(1)) + contents().size()))
                .isEqualTo(ABSENT);
        assertThat(index.find(key(2))).isEqualTo(6);
        for (Runnable call : List.<Runnable>of(() -> index.put(key(3), 1), index::verify, index::close)) {
            assertThatThrownBy(() -> index.invoke(key(2), link -> {
                        call.run();
                        return 1;
                    }))
                    .hasMessageContaining("A closure may read");
        }
        long seenByAnotherThread = index.invoke(
                key(1),
                link -> CompletableFuture.supplyAsync(() -> index.find(key(2))).join());
        assertThat(List.of(seenByAnotherThread, index.find(key(1)))).containsExactly(5L, 6L);
    }

    @Test
    void badArgumentsAreRefusedAndChangeNothing() {
        RowBatch two = batch(IntStream.of(1, 2));
        long[] links = {1, 2};
        List<Runnable> calls = List.of(
                () -> index.put(new byte[index.maxKeyBytes() + 1], 1),
                () -> index.find(new byte[index.maxKeyBytes() + 1]),
                () -> index.put(key(1), -1),
                () -> index.invoke(key(1), link -> 1L << 48),
                () -> index.putAll(two, links, links),
                () -> index.putAll(two, new long[] {1, -5}, new long[2]),
                () -> index.putAll(two, new long[1], new long[2]),
                () -> index.findAll(two, new long[1]),
                () -> index.removeAll(two, new long[1]));
        calls.forEach(call -> assertThatThrownBy(call::run).isInstanceOf(IllegalArgumentException.class));
        assertThat(links).containsExactly(1, 2);
        assertThatThrownBy(() -> index.find(null)).isInstanceOf(NullPointerException.class);
        assertThatThrownBy(index.cursor()::key).hasMessageContaining("Call next()");
        assertThat(memory.usedBytes()).isZero();
    }

    @Test
    void anyUseAfterClosingIsRefused() {
        index.put(key(1), 1);
        AnyIndex.Cursor cursor = index.cursor();
        index.close();
        List<Runnable> calls =
                List.of(() -> index.find(key(1)), () -> index.put(key(1), 1), index::size, index::verify, cursor::next);
        calls.forEach(call -> assertThatThrownBy(call::run).isInstanceOf(IllegalStateException.class));
    }

    @Test
    void aCursorReturnsEachKeyThatStaysPutOnceWhileTheIndexGrowsAndShrinks() {
        IntStream.range(0, 60).forEach(id -> index.put(key(id), id + 1L));
        RowBatch others = batch(IntStream.range(60, 2 * KEYS));
        long[] links = new long[others.size()];
        var seen = new ArrayList<Long>();
        for (AnyIndex.Cursor cursor = index.cursor(); cursor.next(); ) {
            if (cursor.link() <= 60) {
                seen.add(cursor.link());
                Arrays.fill(links, seen.size() % 2 == 0 ? ABSENT : 999);
                index.putAll(others, links, new long[links.length]);
            }
        }
        assertThat(seen).hasSize(60).doesNotHaveDuplicates();
    }

    /** It is a misuse, and any call may throw. But a row that was not there at the checks must not be half written. */
    @Test
    void aBatchThatGrowsDuringACallDamagesNothing() {
        RowBuffer batch = new RowBuffer().remove(key(1));
        var done = new AtomicBoolean();
        var meddler = onOwnThread(() -> {
            for (byte[] other = key(2); !done.get(); batch.truncate(1)) {
                batch.remove(other);
            }
        });
        try {
            for (int round = 0; round < 2000 * LENGTH; round++) {
                index.put(key(2), 7);
                Throwable refusal = catchThrowable(() -> index.removeAll(batch, new long[1]));
                assertThat(index.find(key(2))).as("after %s", refusal).isEqualTo(7);
            }
        } finally {
            done.set(true);
            meddler.join();
        }
        index.verify();
    }

    @Test
    void readersFindEveryKeyThatStaysPutWhileWritersRace() {
        int stable = 40;
        IntStream.range(0, stable).forEach(id -> index.put(key(id), id + 1L));
        var writers = CompletableFuture.allOf(onOwnThread(() -> churn(100)), onOwnThread(() -> churn(300)));
        RowBatch batch = batch(IntStream.range(0, stable));
        long[] expected = LongStream.rangeClosed(1, stable).toArray();
        var scanner = onOwnThread(() -> {
            while (!writers.isDone()) {
                assertThat(contents().values().stream()
                                .mapToLong(link -> link)
                                .filter(link -> link <= stable)
                                .sorted()
                                .toArray())
                        .isEqualTo(expected);
            }
        });
        for (long[] found = new long[stable]; !writers.isDone(); ) {
            index.findAll(batch, found);
            assertThat(found).isEqualTo(expected);
            Arrays.setAll(found, row -> index.find(batch.key(row)));
            assertThat(found).isEqualTo(expected);
        }
        CompletableFuture.allOf(writers, scanner).join();
        index.verify();
    }

    private void churn(int firstId) {
        RowBatch own = batch(IntStream.range(firstId, firstId + 200));
        long[] links = LongStream.range(1000, 1200).toArray();
        long[] previous = new long[links.length];
        for (int round = 0; round < 300 * LENGTH; round++) {
            index.putAll(own, links, previous);
            assertThat(previous).isEqualTo(new long[links.length]);
            index.removeAll(own, previous);
            assertThat(previous).isEqualTo(links);
        }
    }

    private static CompletableFuture<Void> onOwnThread(Runnable task) {
        return CompletableFuture.runAsync(task, work -> new Thread(work).start());
    }

    private void write(RowBatch batch, long[] links, boolean byClosure) {
        long[] previous = new long[links.length];
        try {
            if (byClosure) {
                index.invokeAll(batch, (row, link) -> links[row], previous);
            } else {
                index.putAll(batch, links, previous);
            }
            assertThat(previous).doesNotContain(NOT_APPLIED);
        } catch (OutOfPagesException e) {
            assertThat(previous).contains(NOT_APPLIED);
        }
        for (int row = 0; row < links.length; row++) {
            if (previous[row] != NOT_APPLIED) {
                assertThat(previous[row]).isEqualTo(expected(batch.key(row)));
                model.put(ByteBuffer.wrap(batch.key(row)), links[row]);
                model.remove(ByteBuffer.wrap(batch.key(row)), ABSENT);
            }
        }
    }

    private void failAllocationsAfter(int allowed) {
        var left = new AtomicInteger(allowed);
        ((PagePool) memory).beforeAllocation(() -> {
            if (left.getAndDecrement() <= 0) {
                throw new OutOfPagesException("Planted.");
            }
        });
    }

    private Map<ByteBuffer, Long> contents() {
        var contents = new HashMap<ByteBuffer, Long>();
        for (AnyIndex.Cursor cursor = index.cursor(); cursor.next(); ) {
            assertThat(contents.put(ByteBuffer.wrap(cursor.key()), cursor.link()))
                    .isNull();
        }
        return contents;
    }

    private long expected(byte[] key) {
        return model.getOrDefault(ByteBuffer.wrap(key), ABSENT);
    }

    private static RowBatch batch(IntStream ids) {
        RowBatch batch = RowBatch.create();
        ids.forEach(id -> batch.addKey(key(id)));
        return batch;
    }

    /** The empty key, keys of any length up to the limit, and two families of which each has one hash. */
    private static byte[] key(int id) {
        if (id % 5 == 3) {
            return CollidingKeys.of(id, id % 2);
        }
        byte[] digits = Integer.toString(id).getBytes(StandardCharsets.UTF_8);
        return Arrays.copyOf(digits, id == 0 ? 0 : id % 5 == 0 ? 128 - id % 100 : digits.length);
    }
}
