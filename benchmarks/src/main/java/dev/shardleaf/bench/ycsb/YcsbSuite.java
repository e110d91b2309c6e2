package dev.shardleaf.bench.ycsb;

import dev.shardleaf.bench.bytes.Contender;
import dev.shardleaf.bench.harness.Jmh;
import dev.shardleaf.bench.harness.Options;
import dev.shardleaf.bench.harness.Peers;
import dev.shardleaf.bench.harness.Race;
import dev.shardleaf.bench.harness.Results;
import dev.shardleaf.bench.harness.Setting;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.openjdk.jmh.results.IterationResult;

/** Runs {@code ./shardleaf-bench ycsb}. */
public final class YcsbSuite {
    private static final String USAGE = """
            Usage: ./shardleaf-bench ycsb [options]
              --workloads LIST   any of a,b,c,d,e,f (default: all); only ordered stores run e
              --contenders LIST  any of shardleaf,shardleaf-hash-1,lmdb,rocksdb,mvstore,chronicle,ignite (the default),
                                 shardleaf-hash and skiplist
              --entries N        records of 1 KB (default: 500000)
              --operations N     timed operations of a workload; e does a tenth (default: 200000)
              --forks N          fresh JVMs for each contender (default: 3)
            """ + Jmh.USAGE;

    private final List<CoreMix> mixes;
    private final List<Contender> contenders;
    private final int entries;
    private final int operations;
    private final int forks;
    private final Jmh jmh;

    private YcsbSuite(Options options) {
        mixes = options.choices("--workloads", CoreMix.class);
        contenders = options.choices(
                "--contenders",
                EnumSet.complementOf(EnumSet.of(Contender.SHARDLEAF_HASH, Contender.SKIPLIST)),
                Contender.class);
        entries = options.number("--entries", 1_000, 500_000);
        operations = options.number("--operations", 1_000, 200_000);
        forks = options.number("--forks", 1, 3);
        jmh = new Jmh(options);
    }

    public static void main(String[] args) throws IOException, ClassNotFoundException {
        Options.readOrExit(args, USAGE, YcsbSuite::new).run();
    }

    private void run() throws IOException, ClassNotFoundException {
        System.out.println(Setting.describe());
        Class<?> benchmark = Peers.load("YcsbBenchmark", Object.class);
        var race = new Race(
                contenders,
                forks,
                (contender, directory, results) -> measure(benchmark, contender, directory, results));
        race.print(
                "ycsb",
                String.format(Locale.ROOT, "YCSB on %,d records and one thread, in ns an operation.", entries),
                mixes.stream().map(CoreMix::overall).sorted().toList());
        race.print(
                "ycsb-store",
                "The time inside the store, in ns an operation.",
                mixes.stream().map(CoreMix::inStore).sorted().toList());
    }

    private void measure(Class<?> benchmark, Contender contender, String directory, Results results)
            throws IOException {
        List<CoreMix> its = mixes.stream()
                .filter(mix -> contender.isOrdered() || mix != CoreMix.E)
                .toList();
        if (its.isEmpty()) {
            return;
        }
        List<IterationResult> iterations = Jmh.run(
                contender.title(),
                jmh.fork(benchmark, contender.jvmFlags())
                        .param("contender", contender.name())
                        .param("records", Integer.toString(entries))
                        .param("operations", Integer.toString(operations))
                        .param("workloads", its.stream().map(CoreMix::name).collect(Collectors.joining(",")))
                        .param("directory", directory)
                        .measurementIterations(its.size()));
        for (int i = 0; i < its.size(); i++) {
            CoreMix mix = its.get(i);
            int done = mix.operations(operations);
            Jmh.sample(
                    results,
                    contender.title(),
                    mix.overall(),
                    iterations.get(i).getPrimaryResult().getScore() / done);
            Jmh.sample(results, contender.title(), mix.inStore(), Jmh.counter(iterations.get(i), "storeNanos") / done);
        }
    }
}
