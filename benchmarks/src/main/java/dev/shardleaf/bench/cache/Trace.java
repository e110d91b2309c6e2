package dev.shardleaf.bench.cache;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;

/** The keys that a cache was asked for, and the three numbers of rows at which to replay them. */
final class Trace {
    private static final int GENERATED_REQUESTS = 1_000_000;
    private static final int POPULAR_KEYS = 100_000;
    private static final List<Integer> GENERATED_SIZES = List.of(2_000, 8_000, 32_000);

    final String name;
    final int[] keys;
    final List<Integer> sizes;

    private Trace(String name, int[] keys, List<Integer> sizes) {
        this.name = name;
        this.keys = keys;
        this.sizes = sizes;
    }

    /** Reads a trace, to be replayed with room for 3, 10 and 30% of its keys. */
    static Trace read(Path file) throws IOException {
        try (InputStream in = new GZIPInputStream(Files.newInputStream(file))) {
            IntBuffer buffer = ByteBuffer.wrap(in.readAllBytes()).asIntBuffer();
            int[] keys = new int[buffer.remaining()];
            buffer.get(keys);
            int distinct = (int) Arrays.stream(keys).distinct().count();
            String name = file.getFileName().toString().replaceFirst("\\..*", "");
            return new Trace(name, keys, List.of(distinct * 3 / 100, distinct / 10, distinct * 3 / 10));
        }
    }

    static List<Trace> generated() {
        IntSupplier popular = zipf(0.9);
        return List.of(
                generate("Zipf", request -> popular.getAsInt()),
                generate(
                        "Zipf, new keys every 100,000",
                        request -> popular.getAsInt() + request / 100_000 * POPULAR_KEYS),
                generate(
                        "Zipf, and scans of 50,000",
                        request -> request % 100_000 < 50_000 ? popular.getAsInt() : ~request),
                generate("A loop of 40,000", request -> request % 40_000));
    }

    private static Trace generate(String name, IntUnaryOperator keyOfRequest) {
        return new Trace(
                name, IntStream.range(0, GENERATED_REQUESTS).map(keyOfRequest).toArray(), GENERATED_SIZES);
    }

    private static IntSupplier zipf(double skew) {
        double[] sums = new double[POPULAR_KEYS];
        Arrays.setAll(sums, rank -> Math.pow(rank + 1, -skew));
        Arrays.parallelPrefix(sums, Double::sum);
        var random = new SplittableRandom(1);
        return () -> {
            int found = Arrays.binarySearch(sums, random.nextDouble(sums[POPULAR_KEYS - 1]));
            return found < 0 ? ~found : found;
        };
    }
}
