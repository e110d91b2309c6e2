package dev.shardleaf.micrometer;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Meters that read one kind of statistics, and are removed together. Once their table or store has gone, they keep the
 * values that were last read. Micrometer holds the group only weakly.
 *
 * <p>A table that is dropped and created again counts from 0, while its meters may be the same. So each counter adds
 * what it last read from the earlier tables. Readings are taken under a lock, because an older reading that arrived
 * late would look like a new table.
 */
final class MeterGroup<S> {
    private final MeterRegistry registry;
    private final String prefix;
    private final Tags tags;
    private final Supplier<Optional<S>> source;
    private final List<Meter> meters = new ArrayList<>();
    private final List<Total> totals = new ArrayList<>();

    private S latest;
    private boolean wasGone;

    MeterGroup(MeterRegistry registry, String prefix, Tags tags, S first, Supplier<Optional<S>> source) {
        this.registry = registry;
        this.prefix = prefix;
        this.tags = tags;
        this.latest = first;
        this.source = source;
    }

    /** Returns what a source has, which is nothing once its store is closed. */
    static <S> Optional<S> take(Supplier<Optional<S>> source) {
        try {
            return source.get();
        } catch (IllegalStateException storeClosed) {
            return Optional.empty();
        }
    }

    void gauge(
            String name,
            @Nullable String unit,
            String description,
            ToDoubleFunction<? super S> figure,
            String... moreTags) {
        meters.add(Gauge.builder(prefix + name, this, group -> figure.applyAsDouble(group.read()))
                .tags(tags.and(moreTags))
                .baseUnit(unit)
                .description(description)
                .register(registry));
    }

    void counter(
            String name, @Nullable String unit, String description, ToDoubleFunction<S> figure, String... moreTags) {
        int index = addTotal(figure);
        meters.add(FunctionCounter.builder(prefix + name, this, group -> group.readTotal(index))
                .tags(tags.and(moreTags))
                .baseUnit(unit)
                .description(description)
                .register(registry));
    }

    void time(String name, String description, Function<S, Duration> figure) {
        meters.add(TimeGauge.builder(prefix + name, this, TimeUnit.MILLISECONDS, group ->
                        (double) figure.apply(group.read()).toMillis())
                .tags(tags)
                .description(description)
                .register(registry));
    }

    void timer(String name, String description, ToLongFunction<S> count, Function<S, Duration> totalTime) {
        meters.add(FunctionTimer.builder(
                        prefix + name,
                        this,
                        group -> count.applyAsLong(group.read()),
                        group -> (double) totalTime.apply(group.read()).toNanos(),
                        TimeUnit.NANOSECONDS)
                .tags(tags)
                .description(description)
                .register(registry));
    }

    void remove() {
        meters.forEach(registry::remove);
    }

    private synchronized int addTotal(ToDoubleFunction<S> figure) {
        totals.add(new Total(figure));
        return totals.size() - 1;
    }

    private synchronized double readTotal(int index) {
        S stats = read();
        Total total = totals.get(index);
        return total.ofEarlierTables + total.figure.applyAsDouble(stats);
    }

    private synchronized S read() {
        S stats = take(source).orElse(null);
        if (stats == null) {
            wasGone = true;
            return latest;
        }
        if (wasGone || totals.stream().anyMatch(total -> total.hasFallenIn(stats))) {
            totals.forEach(total -> total.ofEarlierTables += total.figure.applyAsDouble(latest));
        }
        wasGone = false;
        latest = stats;
        return stats;
    }

    /** One counter's figure, summed over the tables that have had the name. */
    private final class Total {
        final ToDoubleFunction<S> figure;
        double ofEarlierTables;

        Total(ToDoubleFunction<S> figure) {
            this.figure = figure;
        }

        boolean hasFallenIn(S stats) {
            return figure.applyAsDouble(stats) < figure.applyAsDouble(latest);
        }
    }
}
