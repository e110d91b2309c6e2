package dev.shardleaf.btree;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.core.PageMemory;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
@Tag("race")
class SharedCursorTest {
    private static final int KEYS = 200;

    @Test
    void aThreadThatReadsWhileAnotherMovesGetsAWholeEntryOrARefusal() {
        try (var memory = PageMemory.open(1 << 20, 1024);
                var tree = new BPlusTree(memory)) {
            for (int number = 1; number <= KEYS; number++) {
                tree.put(keyOf(number), number);
            }
            var shared = new AtomicReference<>(tree.cursor(new byte[0], null));
            var mover = CompletableFuture.runAsync(() -> scanOften(tree, shared), task -> new Thread(task).start());
            while (!mover.isDone()) {
                try {
                    byte[] key = shared.get().key();
                    assertThat(Arrays.equals(key, keyOf(key[0]))).isTrue();
                    assertThat(shared.get().link()).isPositive();
                } catch (IllegalStateException refused) {
                    assertThat(refused.getMessage()).containsAnyOf("one thread at a time", "not on an entry");
                }
            }
            mover.join();
            tree.verify();
        }
    }

    private static void scanOften(BPlusTree tree, AtomicReference<TreeCursor> shared) {
        for (int scan = 0; scan < 3000; scan++) {
            TreeCursor cursor = tree.cursor(new byte[0], null);
            shared.set(cursor);
            int entries = 0;
            while (cursor.next()) {
                entries++;
            }
            assertThat(entries).isEqualTo(KEYS);
        }
    }

    private static byte[] keyOf(int number) {
        byte[] key = new byte[200];
        Arrays.fill(key, (byte) number);
        return key;
    }
}
