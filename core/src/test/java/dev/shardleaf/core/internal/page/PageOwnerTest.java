package dev.shardleaf.core.internal.page;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.core.OutOfPagesException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class PageOwnerTest {
    private static final int PAGES = 1000;
    private final PagePool pool = new PagePool(PAGES * 4096L, 4096, "closed");

    @AfterEach
    void close() {
        pool.close();
    }

    @Test
    void everyPageUnderTheCapCanBeUsedWhoeverHoldsItSpare() {
        var first = new PageOwner(pool);
        var second = new PageOwner(pool);
        allocate(first, 530);
        assertThat(first.sparePages()).isBetween(1, 530 / 8);
        allocate(second, PAGES - 530);
        assertThatThrownBy(() -> allocate(first, 1)).isInstanceOf(OutOfPagesException.class);
        assertThat(pool.reservedBytes()).isEqualTo(pool.usedBytes()).isEqualTo(PAGES * 4096L);
        second.releaseAll();
        allocate(first, PAGES - 530);
        first.verify(PAGES);
        pool.verify(PAGES);
    }

    @Test
    void extentsAreContiguousOnceAnOwnerIsLarge() {
        var owners = List.of(new PageOwner(pool), new PageOwner(pool));
        var ids = new ArrayList<Integer>();
        for (int i = 0; i < 400; i++) {
            ids.addAll(allocate(owners.get(0), 1));
            allocate(owners.get(1), 1);
        }
        long jumps = IntStream.range(300, 400)
                .filter(i -> ids.get(i) != ids.get(i - 1) + 1)
                .count();
        assertThat(jumps).isLessThanOrEqualTo(4);
        pool.verify(800);
    }

    @Test
    void aVersionDoesNotSurviveReuse() {
        var owner = new PageOwner(pool);
        int pageId = allocate(owner, 1).get(0);
        long version = Latch.awaitVersion(pool.address(pageId));
        owner.releaseAll();
        assertThat(allocate(owner, 1)).containsExactly(pageId);
        assertThat(Latch.awaitVersion(pool.address(pageId))).isGreaterThan(version);
        pool.verify(1);
    }

    @Test
    void verifyNoticesALeakedPage() {
        var owner = new PageOwner(pool);
        allocate(owner, 3);
        assertThatThrownBy(() -> owner.verify(2)).hasMessageContaining("pages that nothing reaches (1)");
        assertThatThrownBy(() -> pool.verify(2)).hasMessageContaining("nothing holds (1)");
    }

    @Test
    @Timeout(60)
    void aReservationExcludesAndSurvivesInterrupts() throws InterruptedException {
        long page = pool.address(allocate(new PageOwner(pool), 1).get(0));
        int[] counter = {0};
        var flagsKept = new AtomicInteger();
        var threads = new ArrayList<Thread>();
        for (int t = 0; t < 8; t++) {
            threads.add(new Thread(() -> {
                Thread.currentThread().interrupt();
                for (int i = 0; i < 20_000; i++) {
                    Reservation.acquire(page);
                    counter[0]++;
                    Reservation.release(page);
                }
                flagsKept.addAndGet(Thread.interrupted() ? 1 : 0);
            }));
        }
        threads.forEach(Thread::start);
        for (Thread thread : threads) {
            thread.join();
        }
        assertThat(counter[0]).isEqualTo(160_000);
        assertThat(flagsKept).hasValue(8);
    }

    private List<Integer> allocate(PageOwner owner, int pages) {
        var ids = new ArrayList<Integer>();
        for (int i = 0; i < pages; i++) {
            ids.add(owner.allocateLocked(PageHeader.DATA));
            Latch.unlock(pool.address(ids.get(i)));
        }
        return ids;
    }

    @Test
    void noPageHasTheAddressThatStandsForNone() {
        try (PagePool fresh = new PagePool(1 << 20, 4096, "Closed.")) {
            assertThat(fresh.address(new PageOwner(fresh).allocateLocked(PageHeader.DATA)))
                    .isNotZero();
        }
    }
}
