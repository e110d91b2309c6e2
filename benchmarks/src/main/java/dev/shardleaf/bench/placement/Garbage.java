package dev.shardleaf.bench.placement;

import dev.shardleaf.Loader;
import dev.shardleaf.StoreFullException;
import dev.shardleaf.TableOptions;
import dev.shardleaf.bench.harness.Keys;
import dev.shardleaf.bench.harness.MarkdownTable;
import dev.shardleaf.bench.harness.Resident;
import dev.shardleaf.bench.harness.Values;
import dev.shardleaf.internal.LocalStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Fragments a store, and sees how much of its memory can be had back. */
final class Garbage {
    private static final int CYCLES = 10;
    private static final int LARGE_BYTES = 68_000;
    private static final int PARTITIONS = 1000;
    private static final int RESIDENT_ROWS = 8_000_000;
    private static final int WINDOW_ROWS = 500_000;

    private Garbage() {}

    static MarkdownTable cycles(long capBytes) {
        var table = new MarkdownTable(
                "68 KB values that fit, as a share of those that fit a fresh store.",
                "Compaction",
                "First cycle",
                "Worst",
                "Tenth");
        for (boolean compacts : new boolean[] {false, true}) {
            try (var site = new Site(capBytes, TableOptions.defaults().partitions(16))) {
                if (!compacts) {
                    LocalStore.catalogOf(site.store).pool().whenFull(pages -> false);
                }
                table.row(cycle(site, compacts ? "On" : "Off"));
            }
        }
        return table;
    }

    static MarkdownTable residentMemory() throws IOException {
        var table = new MarkdownTable(
                "8 million rows in 1,000 partitions, of which 900 are dropped.",
                "After",
                "Used MiB",
                "Resident MiB fall by",
                "Share of what the partitions held");
        try (var site = new Site(4L << 30, TableOptions.defaults().partitions(PARTITIONS))) {
            try (Loader<Long, byte[]> loader = site.table.loader()) {
                LongStream.range(0, RESIDENT_ROWS)
                        .map(Keys::at)
                        .forEach(key -> loader.put(key, Site.value(key, Site.VALUE_BYTES)));
            }
            long usedBefore = site.usedBytes();
            long residentBefore = Resident.bytes();
            table.row("The load", mib(usedBefore), "", "");
            IntStream.range(0, PARTITIONS)
                    .filter(number -> number % 10 > 0)
                    .forEach(number -> site.table.partition(number).drop());
            long held = usedBefore - site.usedBytes();
            long fall = residentBefore - Resident.bytes();
            table.row("Off: the drop", mib(site.usedBytes()), mib(fall), percent(fall, held));
            site.store.compact();
            fall = residentBefore - Resident.bytes();
            table.row("On: `compact()`", mib(site.usedBytes()), mib(fall), percent(fall, held));
        }
        return table;
    }

    static MarkdownTable window() {
        var pages = new LongSummaryStatistics();
        try (var site = new Site(1 << 30, TableOptions.defaults())) {
            for (long key = 0; key < 11L * WINDOW_ROWS; key++) {
                site.table.put(key, Site.value(key, 50 + Keys.pick(key, 101)));
                site.table.remove(key - WINDOW_ROWS);
                if (key >= WINDOW_ROWS && key % 1000 == 0) {
                    pages.accept(site.usedBytes() / site.raw.pageBytes());
                }
            }
        }
        var table = new MarkdownTable(
                "A window of 500,000 rising keys slides ten times its length.", "Pages", "Fewest", "Most");
        table.row("In use", "%,d".formatted(pages.getMin()), "%,d".formatted(pages.getMax()));
        return table;
    }

    /** The small rows that survive one cycle stay for the next, so that the store never starts clean. */
    private static String[] cycle(Site site, String label) {
        var random = new SplittableRandom(1);
        int fresh = fill(site, random, LARGE_BYTES).size();
        site.table.clear();
        var small = new ArrayList<Long>();
        int[] fitted = new int[CYCLES];
        for (int cycle = 0; cycle < CYCLES; cycle++) {
            small.addAll(fill(site, random, Site.VALUE_BYTES));
            small.removeIf(key -> random.nextInt(10) > 0 && site.table.remove(key));
            List<Long> large = fill(site, random, LARGE_BYTES);
            fitted[cycle] = large.size();
            small.forEach(key -> Values.check(site.table.get(key), Site.VALUE_BYTES, key, Values.LOADED));
            site.table.removeAll(large);
        }
        return new String[] {
            label,
            percent(fitted[0], fresh),
            percent(IntStream.of(fitted).min().orElseThrow(), fresh),
            percent(fitted[CYCLES - 1], fresh)
        };
    }

    private static List<Long> fill(Site site, SplittableRandom random, int valueBytes) {
        var keys = new ArrayList<Long>();
        try {
            while (true) {
                long key = random.nextLong();
                site.table.put(key, Site.value(key, valueBytes));
                keys.add(key);
            }
        } catch (StoreFullException full) {
            return keys;
        }
    }

    private static String mib(long bytes) {
        return "%,d".formatted(bytes >> 20);
    }

    private static String percent(long part, long whole) {
        return String.format(Locale.ROOT, "%.1f%%", 100.0 * part / whole);
    }
}
