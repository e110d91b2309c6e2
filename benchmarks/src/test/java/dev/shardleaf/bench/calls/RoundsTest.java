package dev.shardleaf.bench.calls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.bench.bytes.ByteStore;
import dev.shardleaf.bench.bytes.SkipListBytes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RoundsTest {
    private static final int ENTRIES = 2 * Rounds.KEYS;

    @ParameterizedTest
    @CsvSource({"NUMBERS,8,8", "UUIDS,16,16", "TEXT,25,30", "URLS,55,60", "PATHS,95,120", "COMPOSITE,20,24"})
    void keysAreDistinctAndAsLongAsTheirTitlesSay(KeyShape shape, int shortest, int longest) {
        List<ByteBuffer> keys = keys(shape);

        assertThat(keys.stream().distinct().count()).isEqualTo(ENTRIES);
        assertThat(keys).allMatch(key -> key.capacity() >= shortest && key.capacity() <= longest);
    }

    @Test
    void denseKeysLeaveNoGapAndComeInNoOrder() {
        long[] numbers =
                keys(KeyShape.DENSE).stream().mapToLong(ByteBuffer::getLong).toArray();

        assertThat(LongStream.of(numbers).sorted().toArray())
                .isEqualTo(LongStream.range(0, ENTRIES).toArray());
        assertThat(IntStream.range(1, ENTRIES)
                        .filter(i -> numbers[i] > numbers[i - 1])
                        .count())
                .isBetween(900L, 1_100L);
    }

    @Test
    void onlyAStoreThatKeepsItsUpdatesPasses() throws Exception {
        var forgetful = new SkipListBytes() {
            @Override
            public void put(byte[] key, byte[] value) {
                if (get(key) == null) {
                    super.put(key, value);
                }
            }
        };

        play(new SkipListBytes(), Call.values());
        assertThatThrownBy(() -> play(forgetful, Call.INSERT, Call.UPDATE)).hasMessageContaining("not the last");
    }

    @Test
    void scanThatEndsEarlyIsCaught() {
        assertThatThrownBy(() -> play(scanningAtMost(19), Call.INSERT, Call.SHORT_SCAN))
                .hasMessageContaining("after 19 rows");
        assertThatThrownBy(() -> play(scanningAtMost(999), Call.INSERT, Call.FULL_SCAN))
                .hasMessageContaining("999 rows");
    }

    @Test
    void deferredWorkIsSharedAmongTheStepsThatCausedIt() {
        List<Step> script = Step.script(List.of(Call.INSERT, Call.UPDATE));
        var nanos = new ArrayList<>(Collections.nCopies(Step.PER_LOAD, 2_000.0));
        nanos.addAll(List.of(10_000.0, 9e9, 9e9, 1_000.0, 2_000.0, 3_000.0, 5_000.0));

        assertThat(Step.samples(script, nanos, Call.INSERT, 10_000)).containsExactly(3.0);
        assertThat(Step.samples(script, nanos, Call.UPDATE, 10_000)).containsExactly(2.0, 3.0, 4.0);
    }

    private static List<ByteBuffer> keys(KeyShape shape) {
        return IntStream.range(0, ENTRIES)
                .mapToObj(shape.keys(ENTRIES, "", ""))
                .map(ByteBuffer::wrap)
                .toList();
    }

    private static ByteStore scanningAtMost(int most) {
        return new SkipListBytes() {
            @Override
            public void scan(byte[] from, int rows, BiConsumer<byte[], byte[]> visitor) {
                super.scan(from, Math.min(rows, most), visitor);
            }
        };
    }

    private static void play(ByteStore store, Call... calls) throws Exception {
        var rounds = new Rounds(store, KeyShape.NUMBERS.keys(ENTRIES, "", ""), ENTRIES, false);
        for (Call call : calls) {
            rounds.prepare(call);
            rounds.run(call);
            rounds.check(call);
        }
    }
}
