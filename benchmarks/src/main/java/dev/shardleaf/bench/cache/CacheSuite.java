package dev.shardleaf.bench.cache;

import dev.shardleaf.bench.harness.Options;
import dev.shardleaf.bench.harness.Setting;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs a store at its memory cap. */
public final class CacheSuite {
    private static final String USAGE = """
            Usage: ./shardleaf-bench cache [options]
              --parts LIST     any of hits,soak (all)
              --traces LIST    files of big-endian 32-bit keys, gzipped, to replay beside the generated ones (none)
              --value-bytes N  the length of a value while traces are replayed (100)
              --cap-mib N      the memory cap for the soak (256)
              --minutes N      the length of the soak (30)
            """;

    private enum Part {
        HITS,
        SOAK
    }

    private final List<Part> parts;
    private final List<String> traceFiles;
    private final int valueBytes;
    private final long capBytes;
    private final int minutes;

    private CacheSuite(Options options) {
        parts = options.choices("--parts", Part.class);
        traceFiles = options.list("--traces", List.of());
        valueBytes = options.number("--value-bytes", 0, 100);
        capBytes = (long) options.number("--cap-mib", 32, 256) << 20;
        minutes = options.number("--minutes", 1, 30);
    }

    public static void main(String[] args) throws IOException, ReflectiveOperationException {
        Options.readOrExit(args, USAGE, CacheSuite::new).run();
    }

    private void run() throws IOException, ReflectiveOperationException {
        System.out.println(Setting.describe());
        for (Part part : parts) {
            System.out.println(
                    switch (part) {
                        case HITS -> HitRatios.compare(traces(), valueBytes);
                        case SOAK -> SoakRun.watch(capBytes, minutes);
                    });
        }
    }

    private List<Trace> traces() throws IOException {
        List<Trace> traces = new ArrayList<>();
        for (String file : traceFiles) {
            traces.add(Trace.read(Path.of(file)));
        }
        traces.addAll(Trace.generated());
        return traces;
    }
}
