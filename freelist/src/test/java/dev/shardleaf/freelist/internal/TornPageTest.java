package dev.shardleaf.freelist.internal;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.core.internal.page.Latch;
import dev.shardleaf.core.internal.page.PageHeader;
import dev.shardleaf.core.internal.page.PageOwner;
import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TornPageTest {
    private static final int PAGES = 4;

    /** The page ends its chunk, so from JDK 22 on a read past it throws. */
    @ParameterizedTest
    @ValueSource(ints = {512, 4096, 32768})
    void readersStayWithinAPageOfGarbage(int pageBytes) {
        var random = new SplittableRandom(pageBytes);
        try (var pool = new PagePool((long) PAGES * pageBytes, pageBytes, "closed")) {
            var owner = new PageOwner(pool);
            for (int i = 0; i < PAGES; i++) {
                Latch.unlock(pool.address(owner.allocateLocked(PageHeader.DATA)));
            }
            RowReader reader = new RowHeap(owner, 1).reader();
            var gatherer = new RowGatherer();
            var prefetcher = new RowPrefetcher();
            var out = new RowBuffer();
            int copied = 0;
            for (int round = 0; round < 50; round++) {
                scramble(pool.address(PAGES), pageBytes, random);
                for (int slot = 0; slot < 60; slot++) {
                    long[] links = {Link.of(PAGES, slot)};
                    reader.expectRecords(random.nextInt(pageBytes), 1);
                    reader.touch(links[0]);
                    prefetcher.fetch(pool, links, 0, 1);
                    out.clear();
                    gatherer.gather(reader, links, 0, 1, out, 1, large -> {});
                    assertThat(out.bytes()).isBetween(0, pageBytes);
                    copied += out.size();
                }
            }
            assertThat(copied).isPositive();
        }
    }

    /** In the largest page, the offset of the end reads as a head at offset 0. */
    @ParameterizedTest
    @ValueSource(ints = {512, 32768})
    void noRowIsGatheredFromThePagesEndOrPastIt(int pageBytes) {
        try (var pool = new PagePool((long) PAGES * pageBytes, pageBytes, "closed")) {
            var owner = new PageOwner(pool);
            int pageId = owner.allocateLocked(PageHeader.DATA);
            long page = pool.address(pageId);
            DataPage.format(page, pageBytes, 0);
            DataPage.addBlock(page, 3, 16);
            long[] links = new long[3];
            for (int slot = 0; slot < links.length; slot++) {
                DataPage.setSlot(page, slot, pageBytes - 16 + 8 * slot);
                links[slot] = Link.of(pageId, slot);
            }
            DataPage.putHeaderInt(page, pageBytes - 16, 4 << 16); // No key, and a value of 4 bytes.
            DataPage.putHeaderInt(page, pageBytes - 8, 4 << 16);
            Latch.unlock(page);
            RowReader reader = new RowHeap(owner, 1).reader();
            var out = new RowBuffer();
            new RowGatherer().gather(reader, links, 0, 3, out, Integer.MAX_VALUE, large -> {});
            assertThat(out.bytes()).isEqualTo(16);

            DataPage.putHeaderInt(page, pageBytes - 8, 5 << 16);
            out.clear();
            new RowGatherer().gather(reader, links, 0, 3, out, Integer.MAX_VALUE, large -> {});
            assertThat(out.bytes()).isEqualTo(8);
        }
    }

    /** Many of the numbers are small or near the page's end, where the limits are. */
    private static void scramble(long page, int pageBytes, SplittableRandom random) {
        for (int offset = PageHeader.BYTES + 1; offset < pageBytes; offset += Short.BYTES) {
            int near = random.nextBoolean() ? 0 : pageBytes - 200;
            MEMORY.putShort(page, offset, random.nextInt(4) == 0 ? random.nextInt() : near + random.nextInt(210));
        }
    }
}
