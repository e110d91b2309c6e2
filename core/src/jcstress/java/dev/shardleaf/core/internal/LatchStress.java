package dev.shardleaf.core.internal;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.shardleaf.core.internal.page.Latch;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;
import org.openjdk.jcstress.infra.results.ZJJ_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** What a {@link Latch} promises. */
public final class LatchStress {
    private LatchStress() {}

    @JCStressTest
    @State
    @Outcome(
            id = {"0, 1", "1, 0"},
            expect = ACCEPTABLE,
            desc = "One writer saw what the other wrote.")
    @Outcome(expect = FORBIDDEN, desc = "Both were inside.")
    public static class WritersExcludeEachOther {
        private final TwoWords words = new TwoWords();

        @Actor
        public void one(JJ_Result result) {
            result.r1 = increment(words);
        }

        @Actor
        public void other(JJ_Result result) {
            result.r2 = increment(words);
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"true, 0, 0", "true, 1, 1"},
            expect = ACCEPTABLE,
            desc = "It read before or after the write.")
    @Outcome(id = "false, .*", expect = ACCEPTABLE, desc = "It was told to read again.")
    @Outcome(expect = FORBIDDEN, desc = "A torn read validated.")
    public static class ValidatedReadIsWhole {
        private final TwoWords words = new TwoWords();

        @Actor
        public void writer() {
            increment(words);
        }

        @Actor
        public void reader(ZJJ_Result result) {
            long version = Latch.awaitVersion(words.page);
            result.r2 = words.first();
            result.r3 = words.second();
            result.r1 = Latch.validate(words.page, version);
        }
    }

    @JCStressTest
    @State
    @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "The reader missed the hold.")
    @Outcome(id = "false, true", expect = ACCEPTABLE, desc = "It failed during the hold, and would pass after it.")
    @Outcome(expect = FORBIDDEN, desc = "The version changed, though the page did not.")
    public static class UnlockUnchangedRestoresTheVersion {
        private final TwoWords words = new TwoWords();
        private long version;

        @Actor
        public void holder() {
            Latch.lock(words.page);
            Latch.unlockUnchanged(words.page);
        }

        @Actor
        public void reader(ZZ_Result result) {
            version = Latch.awaitVersion(words.page);
            result.r1 = Latch.validate(words.page, version);
        }

        @Arbiter
        public void afterwards(ZZ_Result result) {
            result.r2 = Latch.validate(words.page, version);
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"false, 0, 0", "false, 1, 1"},
            expect = ACCEPTABLE,
            desc = "It held before or after the write.")
    @Outcome(expect = FORBIDDEN, desc = "The holder's read was torn, or a version from before the write came back.")
    public static class UnlockUnchangedHidesNoWrite {
        private final TwoWords words = new TwoWords();
        private final long oldVersion = Latch.awaitVersion(words.page);

        @Actor
        public void writer() {
            increment(words);
        }

        @Actor
        public void holder(ZJJ_Result result) {
            Latch.lock(words.page);
            result.r2 = words.first();
            result.r3 = words.second();
            Latch.unlockUnchanged(words.page);
        }

        @Arbiter
        public void afterwards(ZJJ_Result result) {
            result.r1 = Latch.validate(words.page, oldVersion);
        }
    }

    /** Returns the value from before. */
    private static long increment(TwoWords words) {
        Latch.lock(words.page);
        long before = words.first();
        words.setBoth(before + 1);
        Latch.unlock(words.page);
        return before;
    }
}
