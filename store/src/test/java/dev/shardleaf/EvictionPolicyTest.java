package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.shardleaf.core.internal.row.Secrets;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which rows an evicting table keeps. */
@Tag("slow")
class EvictionPolicyTest {
    private static final TableOptions EVICTING = TableOptions.defaults().evictWhenFull(true);

    private final Store store = Secrets.seeded(1, Store.builder().maxMemory(512 << 10)::open);
    private final Table<Long, byte[]> table = store.table("cache", Codecs.LONG, Codecs.BYTES, EVICTING);

    @AfterEach
    void verifyAndClose() {
        store.verify();
        store.close();
    }

    @Test
    void rowsThatAreReadOutlastAScanThoughTheyShareItsPages() {
        EvictionTest.fill(table, 0, 3_000, 100);
        List<Long> hot = LongStream.range(0, 300).map(i -> 10 * i).boxed().toList();
        table.getAll(hot.subList(0, 150));
        hot.subList(150, 300).forEach(table::get);

        EvictionTest.fill(table, 3_000, 40_000, 100);

        assertThat(hot.stream().filter(table::containsKey).count()).isGreaterThan(290);
    }

    @Test
    void scansAndDigestsAreNoUse() {
        EvictionTest.fill(table, 0, 1_000, 100);
        table.asMap().forEach(Stamped::check);
        table.partition(0).digest();

        EvictionTest.fill(table, 1_000, 10_000, 100);

        assertThat(LongStream.range(0, 1_000).boxed().filter(table::containsKey).count())
                .isLessThan(20);
    }

    @Test
    void withoutReadsTheLatestRowsStay() {
        EvictionTest.fill(table, 0, 40_000, 100);

        long latest = table.size() * 3 / 4;
        assertThat(LongStream.range(40_000 - latest, 40_000)
                        .boxed()
                        .filter(table::containsKey)
                        .count())
                .isGreaterThan(latest * 97 / 100);
    }

    @Test
    void anIdleTableYieldsToABusyOne() {
        EvictionTest.fill(table, 0, 4_000, 100);
        Table<Long, byte[]> busy = store.table("busy", Codecs.LONG, Codecs.BYTES, EVICTING);

        EvictionTest.fill(busy, 0, 20_000, 100);

        assertThat(table.size()).isLessThan(busy.size() / 10);
    }

    @Test
    void partOfALoopThatDoesNotFitIsKept() {
        long[] keys =
                LongStream.range(0, 100_000).map(request -> request % 5_000).toArray();

        assertThat(replay(keys)).isGreaterThan(keys.length * 4L / 10);
        assertThat(lruHits(keys, table.size())).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void generatedTracesHitMoreThanUnderLru(Traces.Kind kind) {
        long[] keys = Traces.generate(kind, 1);

        assertThat(replay(keys)).isGreaterThan(lruHits(keys, table.size()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"web07", "web12"})
    void realTracesHitMoreThanUnderLru(String name) throws IOException {
        Path file = Path.of("../../shared/data/traces", name + ".trace.gz");
        assumeTrue(Files.exists(file), "The traces are not at " + file);
        try (InputStream in = new GZIPInputStream(Files.newInputStream(file))) {
            IntBuffer trace = ByteBuffer.wrap(in.readAllBytes()).asIntBuffer();
            long[] keys =
                    IntStream.range(0, trace.limit()).mapToLong(trace::get).toArray();

            assertThat(replay(keys)).isGreaterThan(lruHits(keys, table.size()));
        }
    }

    private long replay(long[] keys) {
        long hits = 0;
        for (long key : keys) {
            if (table.get(key) != null) {
                hits++;
            } else {
                table.put(key, Stamped.value(key, 0, 100));
            }
        }
        return hits;
    }

    private static long lruHits(long[] keys, long rows) {
        Set<Long> byLastUse = new LinkedHashSet<>();
        long hits = 0;
        for (long key : keys) {
            hits += byLastUse.remove(key) ? 1 : 0;
            byLastUse.add(key);
            if (byLastUse.size() > rows) {
                byLastUse.remove(byLastUse.iterator().next());
            }
        }
        return hits;
    }
}
