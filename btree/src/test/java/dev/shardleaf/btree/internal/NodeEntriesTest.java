package dev.shardleaf.btree.internal;

import static dev.shardleaf.btree.internal.TestTree.PAGE_BYTES;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.page.PageHeader;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.RowBuffer;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What fits a node, to the byte. Each list is new, so that no earlier use has grown its arrays. */
class NodeEntriesTest {
    private final PagePool pool = TestTree.newPool(8);
    private final PageOwner owner = new PageOwner(pool);
    private final Tree tree = new Tree(owner, Integer.MAX_VALUE);
    private final long page = pool.address(owner.allocateLocked(PageHeader.NODE));

    @AfterEach
    void close() {
        pool.close();
    }

    @ParameterizedTest(name = "level {0}, a shared start of {1}, up to {2} more")
    @CsvSource({"0, 0, 4", "0, 0, 40", "0, 30, 7", "0, 30, 90", "1, 0, 4", "1, 0, 40", "1, 30, 90"})
    void aFullNodeHasNoRoomForOneMoreKey(int level, int shared, int longestEnd) {
        var random = new SplittableRandom(longestEnd);
        List<String> keys = IntStream.range(100, 300)
                .mapToObj(id -> "s".repeat(shared) + id + "e".repeat(random.nextInt(longestEnd + 1)))
                .toList();
        NodeEntries entries = entries(level, keys);

        for (int edge = 40; edge < keys.size() - 40; edge++) {
            int end = entries.endOfFullNode(edge);
            entries.write(page, edge, end);
            assertThat(keysInPage()).isEqualTo(keys.subList(edge + level, end));
            assertThat(NodePage.usedBytes(page, PAGE_BYTES)).isEqualTo(bytesOf(keys.subList(edge + level, end)));
            assertThat(bytesOf(keys.subList(edge + level, end + 1))).isGreaterThan(NodePage.capacityBytes(PAGE_BYTES));

            int start = entries.startOfFullNode(edge) + level;
            assertThat(bytesOf(keys.subList(start, edge))).isLessThanOrEqualTo(NodePage.capacityBytes(PAGE_BYTES));
            assertThat(bytesOf(keys.subList(start - 1, edge))).isGreaterThan(NodePage.capacityBytes(PAGE_BYTES));
        }
    }

    @Test
    void anEntryCanReplaceAnotherIfItHasTheNodesPrefixAndItsTailFitsTheGap() {
        var keys = IntStream.range(10, 34).mapToObj(id -> "ab" + id).toList();
        entries(0, keys).write(page, 0, keys.size());
        String longest = "ab" + "2".repeat(NodePage.BEFORE_TAIL + NodePage.gapBytes(page, PAGE_BYTES) - Short.BYTES);
        NodeEntries candidates = entries(0, List.of("aa2", longest, longest + "2"));

        assertThat(IntStream.range(0, 3).mapToObj(index -> candidates.canReplace(page, index)))
                .containsExactly(false, true, false);

        candidates.replace(page, 12, 1);
        assertThat(keysInPage()).containsSequence("ab21", longest, "ab23");
        assertThat(NodePage.gapBytes(page, PAGE_BYTES)).isZero();
    }

    @Test
    void theLeastSeparatorIsTheLeftKeyAndAZero() {
        String left = "a".repeat(100);
        NodeEntries separators = entries(0, List.of());
        separators.addLeastSeparator(entries(0, List.of(left, "b")), 1, 7);
        separators.write(page, 0, 1);
        assertThat(keysInPage()).containsExactly(left + '\0');
    }

    private NodeEntries entries(int level, List<String> keys) {
        var rows = new RowBuffer();
        keys.forEach(key -> rows.remove(key.getBytes(US_ASCII)));
        var entries = new NodeEntries();
        entries.reset(tree, level);
        entries.addKeys(
                rows, 0, keys.size(), LongStream.rangeClosed(1, keys.size()).toArray(), 0);
        return entries;
    }

    private List<String> keysInPage() {
        byte[] key = new byte[Index.maxKeyBytes(PAGE_BYTES) + NodePage.HEAD_BYTES];
        return IntStream.range(0, NodePage.count(page, PAGE_BYTES))
                .mapToObj(slot -> new String(key, 0, NodePage.copyKey(page, slot, PAGE_BYTES, key, 0), US_ASCII))
                .toList();
    }

    /** Works out what a node of these keys takes, from the layout in {@link NodePage}. */
    @ParameterizedTest
    @CsvSource({"9, 9", "14, 14", "3, 12", "21, 12"})
    void aSplitIsCutBetweenTwoFoldersIfThatIsNearItsMiddle(int firstFolderKeys, int cut) {
        List<String> keys = IntStream.range(0, 24)
                .mapToObj(id -> (id < firstFolderKeys ? "a" : "b") + "/folder/" + (100 + id))
                .toList();
        assertThat(entries(0, keys).naturalCutNear(12)).isEqualTo(cut);
    }

    private static int bytesOf(List<String> keys) {
        String first = keys.get(0);
        int prefix = first.length();
        while (!keys.get(keys.size() - 1).startsWith(first.substring(0, prefix))) {
            prefix--;
        }
        int bytes = Math.max(0, prefix - 8);
        for (String key : keys) {
            int suffix = key.length() - prefix;
            bytes += 16 + (suffix > 8 ? 2 + suffix - 7 : 0);
        }
        return bytes;
    }
}
