package dev.shardleaf.core.internal;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.shardleaf.core.internal.sync.Gate;
import dev.shardleaf.core.internal.sync.Headcount;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** What a {@link Gate} promises. The fields that it guards are plain, so only the gate orders their uses. */
public final class GateStress {
    private GateStress() {}

    @JCStressTest
    @State
    @Outcome(id = "true, false", expect = ACCEPTABLE, desc = "The visitor left before the resource was freed.")
    @Outcome(id = "false, false", expect = ACCEPTABLE, desc = "The visitor was turned away.")
    @Outcome(expect = FORBIDDEN, desc = "A freed resource was seen from inside.")
    public static class NoOneIsInsideAfterShut {
        private final Gate gate = new Gate("Closed.");
        private boolean freed;

        @Actor
        public void visitor(ZZ_Result result) {
            result.r1 = gate.enterIfOpen();
            if (result.r1) {
                result.r2 = freed;
                gate.leave();
            }
        }

        @Actor
        public void shutter() {
            gate.shut();
            freed = true;
        }
    }

    @JCStressTest
    @State
    @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "The shutter saw the visitor's write.")
    @Outcome(id = "false, false", expect = ACCEPTABLE, desc = "The visitor was turned away.")
    @Outcome(expect = FORBIDDEN, desc = "The shutter missed a write that was made inside.")
    public static class ShutterSeesWritesMadeInside {
        private final Gate gate = new Gate("Closed.");
        private boolean written;

        @Actor
        public void visitor(ZZ_Result result) {
            result.r1 = gate.enterIfOpen();
            if (result.r1) {
                written = true;
                gate.leave();
            }
        }

        @Actor
        public void shutter(ZZ_Result result) {
            gate.shut();
            result.r2 = written;
        }
    }

    /** The visitor takes the slow way in, through the lock that the shutter holds. */
    @JCStressTest
    @State
    @Outcome(
            id = {"0, 1", "1, 0"},
            expect = ACCEPTABLE,
            desc = "The visit came wholly before the shut, or after it.")
    @Outcome(expect = FORBIDDEN, desc = "They overlapped.")
    public static class VisitorWaitsWhileShut {
        private final Gate gate = new Gate("Closed.");
        private int turns;

        @Actor
        public void visitor(II_Result result) {
            gate.enter();
            result.r1 = turns++;
            gate.leave();
        }

        @Actor
        public void shutter(II_Result result) {
            gate.shut();
            result.r2 = turns++;
            gate.reopen();
        }
    }

    /** One thread stays inside until the end, while others come and go, before and after the stripes double. */
    @JCStressTest
    @State
    @Outcome(id = "false, true", expect = ACCEPTABLE, desc = "The count was zero only once all had left.")
    @Outcome(expect = FORBIDDEN, desc = "A departure was set against the wrong arrival, or a count was lost.")
    public static class HeadcountMissesNoOne {
        private final Headcount inside = new Headcount();

        public HeadcountMissesNoOne() {
            inside.arrive();
        }

        @Actor
        public void visitors() {
            inside.arrive();
            inside.depart();
            inside.spread(1);
            inside.arrive();
            inside.depart();
        }

        @Actor
        public void shutter(ZZ_Result result) {
            inside.arrive();
            inside.depart();
            result.r1 = inside.isZero();
        }

        @Arbiter
        public void afterwards(ZZ_Result result) {
            inside.depart();
            result.r2 = inside.isZero();
        }
    }
}
