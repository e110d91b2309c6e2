package dev.shardleaf.cli.report;

import dev.shardleaf.rebalance.Transfer;
import dev.shardleaf.rebalance.TransferProgress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.locks.LockSupport;

/**
 * A transfer's bytes over time. It keeps a bounded number of samples: when they are too many, every other one goes and the
 * interval doubles. Thread-safe.
 */
public final class Throughput {
    private static final int MAX_SAMPLES = 96;
    private static final long FIRST_INTERVAL_NANOS = 20_000_000;

    private record Sample(double seconds, double megabytes) {}

    private final List<Sample> samples = new ArrayList<>(List.of(new Sample(0, 0)));

    private long intervalNanos = FIRST_INTERVAL_NANOS;
    private boolean finished;

    /** Samples a transfer until {@link #finish}, on a thread of its own. */
    public void watch(Transfer transfer) {
        Runnable sampler = () -> {
            for (long pause = FIRST_INTERVAL_NANOS; pause > 0; ) {
                LockSupport.parkNanos(pause);
                TransferProgress progress = transfer.progress();
                pause = add(progress.elapsed(), progress.payloadBytes());
            }
        };
        new Thread(sampler, "throughput").start();
    }

    /** Takes the totals. A last interval that is too short to mean much joins the one before it. */
    public synchronized void finish(Duration elapsed, long payloadBytes) {
        while (samples.size() > 1 && elapsed.toNanos() - last().seconds() * 1e9 < intervalNanos / 2.0) {
            samples.remove(samples.size() - 1);
        }
        samples.add(new Sample(Math.max(1, elapsed.toNanos()) / 1e9, payloadBytes / 1e6));
        finished = true;
    }

    /** Returns the chart of a finished transfer. */
    public synchronized String section() {
        var chart = new BarChart(last().seconds());
        for (int i = 1; i < samples.size(); i++) {
            Sample from = samples.get(i - 1);
            Sample to = samples.get(i);
            double rate = (to.megabytes() - from.megabytes()) / (to.seconds() - from.seconds());
            String tip = String.format(Locale.ROOT, "%.2f to %.2f s: %,.1f MB/s", from.seconds(), to.seconds(), rate);
            chart.bar(from.seconds(), to.seconds(), rate, rate, tip);
        }
        double step = Math.max(0.001, BarChart.roundStep(last().seconds() / 8));
        for (int tick = 0; tick * step <= last().seconds(); tick++) {
            chart.tick(tick * step, Html.number(tick * step));
        }
        return Html.section(
                "Throughput",
                chart.draw(
                        "Megabytes of keys and values stored each second",
                        "seconds since the first demand",
                        "Both nodes ran on one machine, in fresh JVMs, so the start includes their warming up."
                                + " With writers, their changes are not counted, and the gap at the end is the handoff."));
    }

    /** Returns the nanoseconds until the next sample is due, or 0 if none is. */
    synchronized long add(Duration elapsed, long payloadBytes) {
        if (finished) {
            return 0;
        }
        if (elapsed.toNanos() / 1e9 > last().seconds()) { // The clock stands still between the copy and the handoff.
            samples.add(new Sample(elapsed.toNanos() / 1e9, payloadBytes / 1e6));
        }
        if (samples.size() > MAX_SAMPLES) {
            for (int odd = MAX_SAMPLES - 1; odd > 0; odd -= 2) {
                samples.remove(odd);
            }
            intervalNanos *= 2;
        }
        return intervalNanos;
    }

    private Sample last() {
        return samples.get(samples.size() - 1);
    }
}
