package dev.shardleaf.btree;

import dev.shardleaf.core.PageMemory;
import java.util.concurrent.atomic.AtomicReference;
import org.jetbrains.lincheck.datastructures.IntGen;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Param;
import org.jetbrains.lincheck.datastructures.StressOptions;
import org.jetbrains.lincheck.datastructures.Validate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Lincheck in stress mode, because its model checker cannot see off-heap memory. Each operation may split or merge. */
@Param(name = "key", gen = IntGen.class, conf = "1:7")
@Param(name = "link", gen = IntGen.class, conf = "0:3")
@Tag("race")
@Tag("slow")
public class TreeLinearizabilityTest {
    private static final PageMemory MEMORY = PageMemory.open(1 << 20, 512);
    private static final AtomicReference<BPlusTree> LATEST = new AtomicReference<>(new BPlusTree(MEMORY));

    private final BPlusTree tree = new BPlusTree(MEMORY, 2);

    /** Lincheck makes an instance for each run, and never closes one. */
    public TreeLinearizabilityTest() {
        LATEST.getAndSet(tree).close();
    }

    @Operation
    public long find(@Param(name = "key") int key) {
        return tree.find(new byte[] {(byte) key});
    }

    @Operation
    public long put(@Param(name = "key") int key, @Param(name = "link") int link) {
        return tree.put(new byte[] {(byte) key}, link);
    }

    @Operation
    public long toggle(@Param(name = "key") int key) {
        return tree.invoke(new byte[] {(byte) key}, link -> link == BPlusTree.ABSENT ? 9 : BPlusTree.ABSENT);
    }

    @Validate
    public void verify() {
        tree.verify();
    }

    @Test
    void operationsAreLinearizable() {
        new StressOptions()
                .iterations(Boolean.getBoolean("shardleaf.long") ? 1000 : 5)
                .invocationsPerIteration(300)
                .threads(2)
                .actorsBefore(6)
                .actorsPerThread(5)
                .sequentialSpecification(Model.class)
                .check(TreeLinearizabilityTest.class);
    }

    /** What the operations mean. */
    public static final class Model {
        private final long[] links = new long[8];

        public long find(int key) {
            return links[key];
        }

        public long put(int key, int link) {
            long previous = links[key];
            links[key] = link;
            return previous;
        }

        public long toggle(int key) {
            return put(key, links[key] == 0 ? 9 : 0);
        }
    }
}
