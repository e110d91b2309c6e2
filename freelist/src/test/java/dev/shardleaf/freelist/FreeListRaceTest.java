package dev.shardleaf.freelist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.core.OutOfPagesException;
import dev.shardleaf.core.PageMemory;
import dev.shardleaf.core.RowBatch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Threads fill a free list that is large enough to keep pages open, to the cap, and empty it again. */
@Timeout(120)
@Tag("race")
class FreeListRaceTest {
    private static final int THREADS = 3;

    @Test
    void noPageIsHandedToTwoWritersOrLost() throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(THREADS);
        try (var memory = PageMemory.open(5000 * 512, 512)) {
            var list = new FreeList(memory);
            List<Callable<Integer>> tasks = IntStream.range(0, THREADS)
                    .<Callable<Integer>>mapToObj(seed -> () -> churn(list, new SplittableRandom(seed)))
                    .toList();
            for (Future<Integer> refusals : threads.invokeAll(tasks)) {
                assertThat(refusals.get()).isPositive();
            }
            list.verify();
            assertThat(memory.usedBytes()).isZero();
        } finally {
            threads.shutdown();
        }
    }

    /** Returns how often memory was full. */
    private static int churn(FreeList list, SplittableRandom random) {
        var links = new ArrayList<Long>();
        var values = new HashMap<Long, byte[]>();
        int refusals = 0;
        for (int step = 0; step < 100_000 || !links.isEmpty(); step++) {
            if (step < 100_000 && (links.isEmpty() || random.nextInt(4) > 0)) {
                byte[] value = new byte[random.nextInt(random.nextInt(20) == 0 ? 1500 : 200)];
                random.nextBytes(value);
                try {
                    links.add(list.insertDataRow(RowBatch.create().put(new byte[0], value), 0));
                    values.put(links.get(links.size() - 1), value);
                } catch (OutOfPagesException e) {
                    refusals++;
                }
            } else {
                Collections.swap(links, random.nextInt(links.size()), links.size() - 1);
                long link = links.remove(links.size() - 1);
                var row = RowBatch.create();
                assertThat(list.readDataRow(link, row) && Arrays.equals(row.value(0), values.remove(link)))
                        .isTrue();
                list.removeDataRow(link);
            }
            if (step % 20_000 == 0) {
                list.verify();
            }
        }
        return refusals;
    }
}
