package dev.shardleaf.core.internal.page;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class OwnerIdsTest {
    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void idsGoRoundPastThoseThatAreStillHeld() {
        OwnerIds ids = new OwnerIds(1_000);
        List<Integer> held = new ArrayList<>();
        for (int i = 0; i < 1_000; i++) {
            held.add(ids.take());
        }
        assertThat(held).doesNotHaveDuplicates().allMatch(id -> id >= 1 && id <= 1_000);

        held.removeIf(id -> id == 700 || id == 900);
        System.gc();
        held.add(ids.take());
        held.add(ids.take());
        assertThat(held).endsWith(700, 900);
    }
}
