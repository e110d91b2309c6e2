package dev.shardleaf.bench.peers;

import dev.shardleaf.bench.bytes.ByteStore;
import dev.shardleaf.bench.bytes.Contender;
import dev.shardleaf.bench.harness.Forked;
import dev.shardleaf.bench.ycsb.CoreMix;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CountDownLatch;
import org.apache.htrace.core.HTraceConfiguration;
import org.apache.htrace.core.Tracer;
import site.ycsb.ClientThread;
import site.ycsb.DBWrapper;
import site.ycsb.WorkloadException;
import site.ycsb.measurements.Measurements;
import site.ycsb.measurements.exporter.MeasurementsExporter;
import site.ycsb.workloads.CoreWorkload;

/**
 * One contender's turn at YCSB: a load, and then each workload. It runs YCSB's client thread itself, because YCSB's
 * main class ends the JVM after one phase, and with it a store in memory.
 */
public final class YcsbRun {
    private static final int MEAN_KEY_BYTES = 23;

    private final Tracer tracer =
            new Tracer.Builder("ycsb").conf(HTraceConfiguration.EMPTY).build();
    private final YcsbBinding binding;

    private YcsbRun(ByteStore store) {
        binding = new YcsbBinding(store);
    }

    /** Takes the contender, a directory, the record count, the operation count and the workloads. */
    public static void main(String[] args) {
        Forked.run(() -> {
            Contender contender = Contender.valueOf(args[0]);
            int records = Integer.parseInt(args[2]);
            int operations = Integer.parseInt(args[3]);
            int most = records + operations / 10; // Workload D inserts.
            ByteStore store = contender.open(
                    new ByteStore.Shape(Path.of(args[1]), most, MEAN_KEY_BYTES, false, YcsbBinding.RECORD_BYTES));
            var run = new YcsbRun(store);
            run.phase(Map.of(), false, records);
            var figures = new HashMap<String, Double>();
            for (String name : args[4].split(",", -1)) {
                CoreMix mix = CoreMix.valueOf(name);
                if (contender.isOrdered() || mix != CoreMix.E) {
                    store.fillCaches();
                    figures.putAll(run.measure(mix, mix.operations(operations)));
                }
            }
            Forked.report(figures);
        });
    }

    private Map<String, Double> measure(CoreMix mix, int operations) throws IOException, WorkloadException {
        phase(mix.properties(), true, operations / 5); // Warms the JIT.
        binding.storeNanos = 0;
        double nanos = (double) phase(mix.properties(), true, operations);
        return Map.of(mix.overall(), nanos / operations, mix.inStore(), binding.storeNanos / (double) operations);
    }

    /** Returns the nanoseconds that the client took. */
    private long phase(Map<String, String> mix, boolean transactions, int operations)
            throws IOException, WorkloadException {
        var properties = new Properties();
        properties.putAll(mix);
        properties.setProperty("recordcount", Integer.toString(transactions ? binding.records : operations));
        properties.setProperty("operationcount", Integer.toString(operations));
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
        var client =
                new ClientThread(database, transactions, workload, properties, operations, -1, new CountDownLatch(1));
        client.setThreadCount(1);
        long start = System.nanoTime();
        client.run();
        long nanos = System.nanoTime() - start;
        if (client.getOpsDone() != operations) {
            throw new IllegalStateException("YCSB did " + client.getOpsDone() + " of " + operations + " operations.");
        }
        Measurements.getMeasurements().exportMeasurements(new FailureCheck());
        return nanos;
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
