package dev.shardleaf.hashindex;

import dev.shardleaf.core.PageMemory;
import dev.shardleaf.hashindex.internal.Slots;
import org.jetbrains.lincheck.datastructures.IntGen;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Param;
import org.jetbrains.lincheck.datastructures.StressOptions;
import org.jetbrains.lincheck.datastructures.Validate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Lincheck in stress mode. A page takes one entry, so each write may grow, split, shrink or merge a bucket. */
@Param(name = "key", gen = IntGen.class, conf = "0:11")
public class HashLinearizabilityTest {
    private static final PageMemory SHARED = PageMemory.open(4 << 20, 512);
    private static final Slots ONE_ENTRY = new Slots(512, 64, 1);
    private static HashIndex previous = new HashIndex(SHARED);

    private final HashIndex index = new HashIndex(SHARED, CollidingKeys.PUBLIC_HASH, ONE_ENTRY);

    /** Closes the index of the run before, which Lincheck does not. */
    @SuppressWarnings("StaticAssignmentInConstructor")
    public HashLinearizabilityTest() {
        previous.close();
        previous = index;
        for (int key = 0; key < Model.PRESENT_AT_FIRST; key++) {
            flip(key);
        }
    }

    @Operation
    public boolean has(@Param(name = "key") int key) {
        return index.find(new byte[key]) != HashIndex.ABSENT;
    }

    @Operation
    public final boolean flip(@Param(name = "key") int key) {
        return index.invoke(new byte[key], link -> link ^ 1) != HashIndex.ABSENT;
    }

    @Validate
    public void verify() {
        index.verify();
    }

    @Test
    @EnabledIfSystemProperty(named = "shardleaf.long", matches = "true") // Lincheck is slow to start.
    void lookupsAndWritesAreLinearizable() {
        new StressOptions()
                .sequentialSpecification(Model.class)
                .iterations(60)
                .invocationsPerIteration(200)
                .actorsPerThread(6)
                .check(HashLinearizabilityTest.class);
    }

    /** A set of small numbers. */
    public static final class Model {
        static final int PRESENT_AT_FIRST = 5;

        private int bits = (1 << PRESENT_AT_FIRST) - 1;

        public boolean has(int key) {
            return (bits >> key & 1) == 1;
        }

        public boolean flip(int key) {
            bits ^= 1 << key;
            return !has(key);
        }
    }
}
