package dev.shardleaf.core.internal.standalone;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.page.PageHeader;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.sync.Threads;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Timeout;

class StandaloneTest {
    /** Both closers wait at the structure's only page. The first to free it takes it for a neighbour. */
    @RepeatedTest(10)
    @Timeout(60)
    void closingFromTwoThreadsFreesThePagesOnce() {
        try (PagePool pool = new PagePool(1 << 20, 4096, "Closed.")) {
            Standalone structure = new Standalone(pool, "structure");
            PageOwner neighbour = new PageOwner(pool);
            long page = pool.address(structure.owner().allocateLocked(PageHeader.DATA));
            List<Thread> closers = Stream.generate(() -> new Thread(() -> {
                        structure.close();
                        Latch.unlock(pool.address(neighbour.allocateLocked(PageHeader.DATA)));
                    }))
                    .limit(2)
                    .toList();
            for (Thread closer : closers) {
                closer.start();
                while (closer.getState() == Thread.State.RUNNABLE) {
                    Thread.onSpinWait();
                }
            }
            Latch.unlock(page);
            closers.forEach(Threads::join);

            assertThat(neighbour.holds(page, PageHeader.DATA)).isTrue();
            neighbour.verify(2);
            pool.verify(2);
        }
    }
}
