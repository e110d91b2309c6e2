package dev.shardleaf.bench.blocks;

import dev.shardleaf.bench.harness.Peers;
import dev.shardleaf.bench.harness.Race;
import dev.shardleaf.bench.harness.Setting;
import dev.shardleaf.bench.harness.SizeRange;
import dev.shardleaf.bench.harness.Values;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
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

/** Ascending keys go into a contender's free list, and then into its tree, batch by batch. A JVM times one of the two. */
@State(Scope.Thread)
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 1)
@Measurement(iterations = 1)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters, and calls the set-up methods.
public class BlocksBenchmark {
    static final int BATCH = 1_000;

    public enum Contender implements Race.Entrant {
        SHARDLEAF,
        IGNITE;

        @Override
        public String title() {
            return this == IGNITE ? "Apache Ignite" : "Shardleaf";
        }

        @Override
        public List<String> jvmFlags() {
            return this == IGNITE ? Peers.igniteFlags() : Setting.jvmFlags("1g");
        }
    }

    @Param("SHARDLEAF")
    public Contender contender;

    @Param("100")
    public String valueBytes;

    @Param({"false", "true"})
    public boolean timesTree;

    @Param("")
    public String directory;

    private final byte[][] values = new byte[BATCH][];
    private Blocks blocks;
    private SizeRange sizes;
    private long nextKey;

    @Setup(Level.Trial)
    public void open() throws ReflectiveOperationException {
        blocks = contender == Contender.IGNITE
                ? Peers.open("IgniteBlocks", Blocks.class, Path.of(directory))
                : new ShardleafBlocks();
        sizes = SizeRange.parse(valueBytes);
    }

    @Setup(Level.Invocation)
    public void prepare() throws Exception {
        Arrays.setAll(values, i -> Values.fill(new byte[sizes.sizeOf(nextKey + i)], nextKey + i, Values.LOADED));
        blocks.prepare(nextKey, values);
        if (timesTree) {
            blocks.insertRows();
        }
    }

    @Benchmark
    public void write() throws Exception {
        if (timesTree) {
            blocks.indexRows();
        } else {
            blocks.insertRows();
        }
    }

    @TearDown(Level.Invocation)
    public void finish() throws Exception {
        if (!timesTree) {
            blocks.indexRows();
        }
        nextKey += BATCH;
    }

    @TearDown(Level.Trial)
    public void check() throws Exception {
        for (long key = 0; key < nextKey; key++) {
            Values.check(blocks.find(key), sizes.sizeOf(key), key, Values.LOADED);
        }
    }
}
