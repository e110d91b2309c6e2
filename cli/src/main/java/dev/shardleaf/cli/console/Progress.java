package dev.shardleaf.cli.console;

import java.io.PrintWriter;
import java.util.concurrent.TimeUnit;

/**
 * Tells the user what is happening, on standard error. Each step gets a line; on a terminal, a count runs below it.
 * Thread-safe.
 */
public final class Progress {
    private static final long REDRAW_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final int BAR_WIDTH = 30;
    private static final String ERASE_LINE = "\r\033[K";

    private final PrintWriter err;
    private final boolean terminal;
    private boolean countShown;
    private long drawnAtNanos;

    public Progress(PrintWriter err, boolean terminal) {
        this.err = err;
        this.terminal = terminal;
    }

    /** Prints a line that stays, in place of the running count. */
    public synchronized void say(String line) {
        err.println(countShown ? ERASE_LINE + line : line);
        err.flush();
        countShown = false;
    }

    /** Shows how far the current step has come. The total is 0 where it is unknown. */
    public synchronized void count(long entries, long total) {
        long now = System.nanoTime();
        if (!terminal || (countShown && now - drawnAtNanos < REDRAW_NANOS)) {
            return;
        }
        err.print(ERASE_LINE + "  " + bar(entries, total) + Sizes.count(entries) + " entries");
        err.flush();
        countShown = true;
        drawnAtNanos = now;
    }

    /** Removes the running count, so that a result can follow. */
    public synchronized void endCount() {
        if (countShown) {
            err.print(ERASE_LINE);
            err.flush();
            countShown = false;
        }
    }

    private static String bar(long entries, long total) {
        if (total == 0) {
            return "";
        }
        int percent = (int) Math.min(100, 100.0 * entries / total);
        int filled = percent * BAR_WIDTH / 100;
        return "[" + "#".repeat(filled) + "-".repeat(BAR_WIDTH - filled) + "] " + percent + "%  ";
    }
}
