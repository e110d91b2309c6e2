package dev.shardleaf.core.internal.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowFormat;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A deadline in a row's header, and the tree that finds the pages with the earliest. */
class DeadlineTest {
    @ParameterizedTest
    @CsvSource({"3, 2, 4", "300, 2, 8", "3, 70000, 8"})
    void aDeadlineFollowsTheLengths(int keyLength, int valueLength, int offset) {
        RowBuffer plain =
                new RowBuffer().put(new byte[keyLength], "v".repeat(valueLength).getBytes(UTF_8));
        RowBuffer rows = new RowBuffer();
        rows.addPut(plain, 0, 0x0807060504030201L);

        assertThat(rows.array()[0] & 4).isEqualTo(4);
        assertThat(Arrays.copyOfRange(rows.array(), offset, offset + 8)).containsExactly(1, 2, 3, 4, 5, 6, 7, 8);
        assertThat(rows.rowBytes(0)).isEqualTo(plain.rowBytes(0) + 8);
        assertThat(rows.key(0)).isEqualTo(plain.key(0));
        assertThat(rows.value(0)).isEqualTo(plain.value(0));
        assertThat(parse(Arrays.copyOf(rows.array(), rows.bytes())).deadline(0)).isEqualTo(0x0807060504030201L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"06000000" + "0100000000000000", "04000000" + "ffffffffffffff7f", "04000000" + "01000000"})
    void aRemovalWithADeadlineNeverSpelledOutAndHalfADeadlineAreMalformed(String hex) {
        assertThatThrownBy(() -> parse(HexFormat.of().parseHex(hex))).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void theTreeAgreesWithAnArray() {
        var random = new SplittableRandom(1);
        var tree = new DeadlineTree();
        long[] model = new long[200];
        Arrays.fill(model, RowFormat.NEVER);
        for (int step = 0; step < 5000; step++) {
            int group = random.nextInt(Math.min(model.length, 1 + step / 10));
            long deadline = random.nextLong(-50, 1000);
            tree.lower(group * DeadlineTree.GROUP_PAGES + random.nextInt(DeadlineTree.GROUP_PAGES), deadline);
            model[group] = Math.min(model[group], deadline);

            int from = random.nextInt(model.length);
            long now = random.nextLong(-50, 300);
            int due = IntStream.range(from, model.length)
                    .filter(candidate -> model[candidate] <= now)
                    .findFirst()
                    .orElse(DeadlineTree.NO_GROUP);
            assertThat(tree.nextDue(from, now, false)).isEqualTo(due);
            assertThat(tree.earliestActive())
                    .isEqualTo(Arrays.stream(model).min().orElseThrow());
            if (due != DeadlineTree.NO_GROUP) {
                tree.reset(due, RowFormat.NEVER, now);
                assertThat(tree.nextDue(due, now, false)).isNotEqualTo(due);
                assertThat(tree.nextDue(due, now, true)).isEqualTo(due);
                tree.unparkAll();
                assertThat(tree.nextDue(due, now, false)).isEqualTo(due);
                model[due] = now + 500;
                tree.reset(due, model[due], RowFormat.NEVER);
            }
        }
    }

    private static RowBuffer parse(byte[] bytes) {
        RowBuffer rows = new RowBuffer();
        int at = rows.reserve(bytes.length);
        System.arraycopy(bytes, 0, rows.array(), at, bytes.length);
        rows.commitUntrusted(bytes.length);
        return rows;
    }
}
