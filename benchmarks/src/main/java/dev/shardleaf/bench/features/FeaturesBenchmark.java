package dev.shardleaf.bench.features;

import dev.shardleaf.bench.features.Case.Work;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * One case. Its two sides have stores of their own, and take turns iteration by iteration, the feature first. So they
 * share a JVM's warm-up, and a drift in the machine's speed favours neither.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 8, time = 240, timeUnit = TimeUnit.MILLISECONDS) // An even number, so the feature is first again.
@Measurement(iterations = 10, time = 100, timeUnit = TimeUnit.MILLISECONDS)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters, and calls the set-up methods.
public class FeaturesBenchmark {
    @Param("table.invoke")
    public String name;

    @Param("200000")
    public int entries;

    @Param("")
    public String directory;

    private Site site;
    private List<Work> sides;
    private Work current;
    private int iterations;

    /** JMH reports the time for each of these. */
    @State(Scope.Thread)
    @AuxCounters(AuxCounters.Type.OPERATIONS)
    public static class Done {
        public long rows;
    }

    @Setup(Level.Trial)
    public void open() {
        Case chosen = Case.named(name);
        site = new Site(entries, Path.of(directory));
        sides = List.of(
                chosen.feature().setUp().apply(site), chosen.plain().setUp().apply(site));
    }

    @Setup(Level.Iteration)
    public void changeSides() {
        current = sides.get(iterations++ % 2);
    }

    @Benchmark
    public void work(Done done) throws Exception {
        done.rows += current.run();
    }

    @TearDown(Level.Trial)
    public void close() throws Exception {
        site.close();
    }
}
