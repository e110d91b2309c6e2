package dev.shardleaf.bench.peers;

import dev.shardleaf.bench.bytes.ByteStore;
import dev.shardleaf.bench.bytes.Contender;
import dev.shardleaf.bench.ycsb.CoreMix;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.htrace.core.HTraceConfiguration;
import org.apache.htrace.core.Tracer;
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
import site.ycsb.ClientThread;
import site.ycsb.DBWrapper;
import site.ycsb.WorkloadException;
import site.ycsb.measurements.Measurements;
import site.ycsb.measurements.exporter.MeasurementsExporter;
import site.ycsb.workloads.CoreWorkload;

/**
 * One contender's turn at YCSB: a load, and then an iteration for each workload. It runs YCSB's client thread itself, because YCSB's
 * main class ends the JVM after one phase, and with it a store in memory.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 0) // Each workload warms up as its iteration is set up.
@SuppressWarnings("NullAway.Init") // JMH sets the parameters, and calls the set-up methods.
public class YcsbBenchmark {
    private static final int MEAN_KEY_BYTES = 23;

    private final Tracer tracer =
            new Tracer.Builder("ycsb").conf(HTraceConfiguration.EMPTY).build();

    @Param("SHARDLEAF")
    public Contender contender;

    @Param("500000")
    public int records;

    @Param("200000")
    public int operations;

    /** The names of the workloads, with commas between. */
    @Param("A")
    public String workloads;

    @Param("")
    public String directory;

    private ByteStore store;
    private YcsbBinding binding;
    private Iterator<CoreMix> mixes;
    private ClientThread client;
    private int wanted;

    /** The part of an iteration that is spent inside the store. */
    @State(Scope.Thread)
    @AuxCounters(AuxCounters.Type.EVENTS)
    public static class Inside {
        public long storeNanos;
    }

    @Setup(Level.Trial)
    public void load() throws Exception {
        int most = records + operations / 10; // Workload D inserts.
        store = contender.open(
                new ByteStore.Shape(Path.of(directory), most, MEAN_KEY_BYTES, false, YcsbBinding.RECORD_BYTES));
        binding = new YcsbBinding(store);
        mixes = Arrays.stream(workloads.split(",", -1)).map(CoreMix::valueOf).iterator();
        prepare(Map.of(), false, records);
        client.run();
        check();
    }

    @Setup(Level.Iteration)
    public void warmUp() throws IOException, WorkloadException {
        CoreMix mix = mixes.next();
        store.fillCaches();
        prepare(mix.properties(), true, mix.operations(operations) / 5);
        client.run();
        check();
        prepare(mix.properties(), true, mix.operations(operations));
        binding.storeNanos = 0;
    }

    @Benchmark
    public void workload(Inside inside) {
        client.run();
        inside.storeNanos = binding.storeNanos;
    }

    @TearDown(Level.Iteration)
    public void check() throws IOException {
        if (client.getOpsDone() != wanted) {
            throw new IllegalStateException("YCSB did " + client.getOpsDone() + " of " + wanted + " operations.");
        }
        Measurements.getMeasurements().exportMeasurements(new FailureCheck());
    }

    private void prepare(Map<String, String> mix, boolean transactions, int count) throws WorkloadException {
        var properties = new Properties();
        properties.putAll(mix);
        properties.setProperty("recordcount", Integer.toString(transactions ? binding.records : count));
        properties.setProperty("operationcount", Integer.toString(count));
        properties.setProperty("fieldcount", Integer.toString(YcsbBinding.FIELDS));
        properties.setProperty("fieldlength", Integer.toString(YcsbBinding.FIELD_BYTES));
        properties.setProperty("dataintegrity", "true");
        Measurements.setProperties(properties);
        var workload = new CoreWorkload();
        workload.init(properties);
        var database = new DBWrapper(binding, tracer) {
            @Override
            public void init() {} // It would only print its defaults, in every phase.
        };
        client = new ClientThread(database, transactions, workload, properties, count, -1, new CountDownLatch(1));
        client.setThreadCount(1);
        wanted = count;
    }

    /** YCSB only counts wrong values and failed calls. This makes them end the run. */
    private static final class FailureCheck implements MeasurementsExporter {
        @Override
        public void write(String operation, String measurement, int value) {
            write(operation, measurement, (double) value);
        }

        @Override
        public void write(String operation, String measurement, long value) {
            write(operation, measurement, (double) value);
        }

        @Override
        public void write(String operation, String measurement, double value) {
            if (measurement.startsWith("Return=") && !measurement.equals("Return=OK")) {
                throw new IllegalStateException(
                        "YCSB counted %.0f of %s, %s.".formatted(value, operation, measurement));
            }
        }

        @Override
        public void close() {}
    }
}
