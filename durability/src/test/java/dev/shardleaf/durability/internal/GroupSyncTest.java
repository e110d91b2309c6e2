package dev.shardleaf.durability.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class GroupSyncTest {
    private final GroupSync syncs = new GroupSync();
    private final AtomicLong appends = new AtomicLong();
    private final AtomicInteger leaders = new AtomicInteger();

    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void oneLeadsAtATimeAndAllAreSyncedThoughInterrupted() {
        List<CompletableFuture<Void>> writers = Stream.generate(
                        () -> CompletableFuture.runAsync(this::appendAndSync, task -> new Thread(task).start()))
                .limit(8)
                .toList();
        writers.forEach(CompletableFuture::join);
        assertThat(syncs.synced()).isEqualTo(8 * 2000);
    }

    private void appendAndSync() {
        for (int i = 0; i < 2000; i++) {
            Thread.currentThread().interrupt();
            long target = appends.incrementAndGet();
            if (syncs.lead(target)) {
                assertThat(leaders.incrementAndGet()).isOne();
                long reached = appends.get();
                leaders.decrementAndGet();
                syncs.resign(reached);
            }
            assertThat(syncs.synced()).isGreaterThanOrEqualTo(target);
            assertThat(Thread.interrupted()).isTrue();
        }
    }
}
