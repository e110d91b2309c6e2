package dev.shardleaf.bench.calls;

import dev.shardleaf.bench.bytes.ByteStore;
import dev.shardleaf.bench.bytes.Contender;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * One contender with one shape of key. JMH starts a JVM for each benchmark method, and a load takes longer than all the
 * calls after it. So there is one method, and its iterations follow a {@linkplain Step#script script} of calls. An
 * invocation is one of the {@link Rounds}, which is long enough for JMH to read the clock around it.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 0) // The script has its own.
@SuppressWarnings("NullAway.Init") // JMH sets the parameters, and calls the set-up methods.
public class CallsBenchmark {
    private static final int KEYS_TO_AVERAGE = 10_000;

    @Param("SHARDLEAF")
    public Contender contender;

    @Param("NUMBERS")
    public KeyShape shape;

    @Param("3000000")
    public int entries;

    /** The names of the calls, with commas between. */
    @Param("GET")
    public String calls;

    @Param("")
    public String directory;

    @Param("")
    public String file;

    @Param("")
    public String column;

    private ByteStore store;
    private Rounds rounds;
    private Iterator<Step> script;
    private Step step;
    private int round;

    /** A figure that JMH reports beside the time. */
    @State(Scope.Thread)
    @AuxCounters(AuxCounters.Type.EVENTS)
    public static class Space {
        public long usedBytes;
    }

    /** Opens the store, and loads it unless the load is to be timed. */
    @Setup(Level.Trial)
    public void open() throws Exception {
        IntFunction<byte[]> keys = shape.keys(entries, file, column);
        double meanKeyBytes = IntStream.range(0, KEYS_TO_AVERAGE)
                .map(i -> keys.apply(i * (entries / KEYS_TO_AVERAGE)).length)
                .average()
                .orElseThrow();
        store = contender.open(new ByteStore.Shape(
                Path.of(directory), entries, meanKeyBytes, shape.hasOneLength(), Rounds.VALUE_BYTES));
        rounds = new Rounds(store, keys, entries, shape == KeyShape.ASCENDING);
        List<Call> chosen =
                Arrays.stream(calls.split(",", -1)).map(Call::valueOf).toList();
        script = Step.script(chosen).iterator();
        if (!chosen.get(0).loads()) {
            for (int loaded = 0; loaded < entries; loaded += Rounds.KEYS) {
                rounds.prepare(Call.INSERT);
                rounds.run(Call.INSERT);
            }
            store.settle();
        }
    }

    @Setup(Level.Iteration)
    public void nextStep() {
        step = script.next();
        round = 0;
        if (step.kind() == Step.Kind.WARM_UP) {
            store.fillCaches();
        }
    }

    @Setup(Level.Invocation)
    public void prepare() {
        if (hasRound()) {
            rounds.prepare(step.call());
        }
    }

    @Benchmark
    public void round(Space space) throws Exception {
        if (hasRound()) {
            rounds.run(step.call());
        } else if (step.kind() == Step.Kind.SETTLE && round == 0) {
            store.settle();
            space.usedBytes = store.usedBytes();
        }
    }

    @TearDown(Level.Invocation)
    public void check() throws Exception {
        if (hasRound()) {
            rounds.check(step.call());
        }
        round++;
    }

    /** Every iteration has as many invocations, of which a full scan needs only the first. */
    private boolean hasRound() {
        return step.kind() != Step.Kind.SETTLE && (step.call() != Call.FULL_SCAN || round == 0);
    }
}
