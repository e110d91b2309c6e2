package dev.shardleaf.bench.calls;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** One JMH iteration. It has a tenth of the entries as its keys, or is one full scan. */
record Step(Call call, Kind kind) {
    static final int PER_LOAD = 10;
    private static final int WARM_UPS = 2;
    private static final int SAMPLES = 3;

    enum Kind {
        WARM_UP,
        TIMED,
        /** The store finishes the work that the call's steps have deferred. */
        SETTLE
    }

    /** Returns the iterations of a JVM that makes these calls. A load has no warm-up. */
    static List<Step> script(List<Call> calls) {
        var steps = new ArrayList<Step>();
        for (Call call : calls) {
            steps.addAll(Collections.nCopies(call.loads() ? 0 : WARM_UPS, new Step(call, Kind.WARM_UP)));
            steps.addAll(Collections.nCopies(call.loads() ? PER_LOAD : SAMPLES, new Step(call, Kind.TIMED)));
            if (call.writes()) {
                steps.add(new Step(call, Kind.SETTLE));
            }
        }
        return steps;
    }

    /** Returns the rounds of an iteration. */
    static int rounds(int entries) {
        return entries / PER_LOAD / Rounds.KEYS;
    }

    /**
     * Returns a call's samples, in nanoseconds an operation, from the times of the script's steps. A load is one sample.
     * Deferred work is shared among all the steps that caused it.
     */
    static List<Double> samples(List<Step> script, List<Double> nanos, Call call, int entries) {
        var timed = new ArrayList<Double>();
        double deferred = 0;
        for (int i = 0; i < script.size(); i++) {
            if (script.get(i).equals(new Step(call, Kind.TIMED))) {
                timed.add(nanos.get(i));
            } else if (script.get(i).equals(new Step(call, Kind.SETTLE))) {
                deferred = nanos.get(i);
            }
        }
        if (call.loads()) {
            return List.of((timed.stream().mapToDouble(Double::doubleValue).sum() + deferred) / entries);
        }
        double share = deferred / (WARM_UPS + SAMPLES);
        return timed.stream()
                .map(time -> (time + share) / operations(call, entries))
                .toList();
    }

    /** Returns a step's keys, its short scans, or the rows of its full scan. */
    private static int operations(Call call, int entries) {
        return call == Call.FULL_SCAN ? entries : rounds(entries) * (call.scans() ? Rounds.SCANS : Rounds.KEYS);
    }
}
