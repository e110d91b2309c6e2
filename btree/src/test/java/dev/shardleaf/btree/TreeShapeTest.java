package dev.shardleaf.btree;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.core.PageMemory;
import dev.shardleaf.core.RowBatch;
import dev.shardleaf.core.internal.page.PagePool;
import java.util.ArrayList;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TreeShapeTest {
    private static final int KEYS_PER_LEAF = 250;

    private final PageMemory memory = PageMemory.open(64 << 20);
    private final BPlusTree tree = new BPlusTree(memory);

    @AfterEach
    void verifyAndClose() {
        tree.verify();
        memory.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 100, 100_000})
    void keysPastTheEndLeaveFullLeaves(int batchSize) {
        load(400 * KEYS_PER_LEAF, batchSize);
        assertThat(pages()).isEqualTo(400 + 2 + 1);
    }

    @Test
    void underfullLeavesMerge() {
        load(100_000, 1000);
        assertThat(IntStream.range(0, 100_000).allMatch(id -> id % 50 == 0 || tree.remove(key(id)) == id + 1L))
                .isTrue();
        assertThat(pages()).isLessThan(2000 / (KEYS_PER_LEAF / 4) + 2);
    }

    @Test
    void aRangeRemovalFreesItsLeaves() {
        load(100_000, 1000);
        var links = new ArrayList<Long>();
        tree.removeRange(key(10), key(99_990), links::add);
        assertThat(links).hasSize(99_980).startsWith(11L).endsWith(99_990L);
        assertThat(pages()).isEqualTo(1);
    }

    @Test
    void aConsumerThatThrowsStillGetsEveryLinkThatWasRemoved() {
        load(1000, 1000);
        var links = new ArrayList<Long>();
        assertThatThrownBy(() -> tree.removeRange(key(0), null, link -> {
                    links.add(link);
                    throw new LinkageError("planted");
                }))
                .hasMessage("planted");
        assertThat(links).hasSize(KEYS_PER_LEAF).hasSize(1000 - (int) tree.size());
    }

    @Test
    void aConsumersLaterFailuresAreSuppressedByItsFirst() {
        load(3, 3);
        var first = new IllegalStateException("first");
        var second = new IllegalStateException("second");
        assertThatThrownBy(() -> tree.removeRange(key(0), null, link -> {
                    throw link == 2 ? second : first;
                }))
                .isSameAs(first);
        assertThat(first.getSuppressed()).containsExactly(second);
    }

    @Test
    void aRangeOfAnEmptyTreeHasNothingToRemove() {
        var links = new ArrayList<Long>();
        tree.removeRange(key(0), null, links::add);
        assertThat(links).isEmpty();
    }

    @Test
    void verifyAlsoChecksTheChainOfTheTreesPages() {
        load(1, 1);
        long page = ((PagePool) memory).address(1);
        MEMORY.putInt(page, 16, 9); // The previous page, in every page's header.
        assertThatThrownBy(tree::verify).hasMessageContaining("back link");
        MEMORY.putInt(page, 16, 0);
    }

    @Test
    void closingFreesTheNodesAndRefusesLaterCalls() {
        var other = new BPlusTree(memory);
        other.put(key(1), 1);
        other.close();
        assertThat(pages()).isZero();
        assertThatThrownBy(() -> other.find(key(1))).hasMessageContaining("tree is closed");
    }

    @Test
    void aRefusedBatchSaysThatNothingWasApplied() {
        long[] previous = {7, 8};
        RowBatch batch = RowBatch.create().remove(key(1)).remove(new byte[2000]);
        assertThatThrownBy(() -> tree.putAll(batch, new long[] {1, 2}, previous))
                .hasMessageContaining("2,000");
        assertThat(previous).containsOnly(BPlusTree.NOT_APPLIED);
    }

    @Test
    void misuseIsRefusedWithItsCause() {
        assertThat(tree.maxKeyBytes()).isEqualTo(1024);
        assertThatThrownBy(() -> tree.put(new byte[1025], 1)).hasMessageContainingAll("1,025", "1,024", "page size");
        assertThatThrownBy(() -> tree.put(key(1), 1L << 48)).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> tree.findAll(RowBatch.create().remove(key(1)), new long[0]))
                .hasMessageContaining("longer array");
        assertThatThrownBy(() -> tree.invoke(key(1), link -> tree.put(key(2), 1)))
                .hasMessageContaining("closure");
        assertThatThrownBy(() -> tree.cursor(key(0), null).key()).isInstanceOf(IllegalStateException.class);
        assertThat(pages()).isZero();
    }

    private void load(int keys, int batchSize) {
        var batch = RowBatch.create();
        for (int from = 0; from < keys; from += batchSize) {
            batch.clear();
            IntStream.range(from, from + batchSize).forEach(id -> batch.remove(key(id)));
            tree.putAll(
                    batch,
                    LongStream.rangeClosed(from + 1L, (long) from + batchSize).toArray(),
                    new long[batchSize]);
        }
    }

    private long pages() {
        return memory.usedBytes() / memory.pageSize();
    }

    private static byte[] key(int id) {
        return TestKeys.NUMBERS.of(id, 8);
    }
}
