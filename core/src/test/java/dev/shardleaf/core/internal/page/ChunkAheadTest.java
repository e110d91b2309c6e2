package dev.shardleaf.core.internal.page;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.core.internal.memory.Memory;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class ChunkAheadTest {
    private static final int PAGE_BYTES = 4096;
    private static final int CHUNK_BYTES = 4 << 20;

    @Test
    void aChunkThatIsClaimedAtOnceIsWholeAndItsThreadHasEnded() {
        var ahead = new ChunkAhead(CHUNK_BYTES);
        ahead.start();
        Thread.currentThread().interrupt();
        Memory.Chunk chunk = ahead.claim();

        assertThat(Thread.interrupted()).isTrue();
        assertThat(touchingThreads()).isEmpty();
        MEMORY.putLong(chunk.address(), CHUNK_BYTES - Long.BYTES, 42);
        assertThat(MEMORY.getLong(chunk.address(), CHUNK_BYTES - Long.BYTES)).isEqualTo(42);
        chunk.release().run();
    }

    @Test
    void aChunkThatNoOneComesForGoesBack() throws InterruptedException {
        var ahead = new ChunkAhead(CHUNK_BYTES);
        ahead.start();
        for (Thread thread : touchingThreads()) {
            thread.join();
        }
        assertThat(ahead.claim()).isNull();
    }

    @Test
    void aPoolThatGrowsFastKeepsWhatIsWrittenAndLeavesNoThread() {
        try (var pool = new PagePool(16L * CHUNK_BYTES, PAGE_BYTES, "closed")) {
            var owner = new PageOwner(pool);
            int[] ids = new int[10 * CHUNK_BYTES / PAGE_BYTES];
            for (int i = 0; i < ids.length; i++) {
                ids[i] = owner.allocateLocked(PageHeader.DATA);
                MEMORY.putInt(pool.address(ids[i]), PAGE_BYTES - Integer.BYTES, i);
                Latch.unlock(pool.address(ids[i]));
            }
            assertThat(IntStream.range(0, ids.length))
                    .allMatch(i -> MEMORY.getInt(pool.address(ids[i]), PAGE_BYTES - Integer.BYTES) == i);
            owner.verify(ids.length);
            pool.verify(ids.length);
        }
        assertThat(touchingThreads()).isEmpty();
    }

    @Test
    void writersWhoOutrunOneThreadGetSeveralUpToTheLimit() {
        int chunkPages = Memory.OWN_MAPPING_BYTES / PAGE_BYTES;
        var chunks = new Chunks(32 * chunkPages, PAGE_BYTES, 3);
        int mostThreads = 0;
        for (int chunk = 0; chunk < 32 && mostThreads < 3; chunk++) {
            chunks.initialise(chunk * chunkPages + 1);
            MEMORY.putInt(chunks.address((chunk + 1) * chunkPages), PAGE_BYTES - Integer.BYTES, chunk);
            mostThreads = Math.max(mostThreads, touchingThreads().size());
        }
        chunks.releaseAllBut(new BitSet());

        assertThat(mostThreads).isBetween(2, 3);
        assertThat(chunks.reservedPages()).isZero();
        assertThat(touchingThreads()).isEmpty();
    }

    private static List<Thread> touchingThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().equals("shardleaf-touch"))
                .toList();
    }
}
