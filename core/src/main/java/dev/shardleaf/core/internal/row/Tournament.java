package dev.shardleaf.core.internal.row;

import java.util.function.IntBinaryOperator;

/**
 * Tells which of some sorted sources has the least row, with one comparison for each level of a tree of losers (Knuth, volume 3, 5.4.1). Each
 * source gives a word for its current row, which decides unless two are equal. One thread at a time.
 */
public final class Tournament {
    public static final int NONE = -1;

    private final IntBinaryOperator compareRows;
    private final long[] words;
    private final boolean[] hasRow;

    /** The source that lost at each inner node. The sources are the leaves, which come after those. */
    private final int[] losers;

    /** Creates one for at least one source, given what compares the current rows of two. */
    public Tournament(int sources, IntBinaryOperator compareRows) {
        this.compareRows = compareRows;
        words = new long[sources];
        hasRow = new boolean[sources];
        losers = new int[sources];
    }

    /** Notes that a source has moved to a row. */
    public void enter(int source, long word) {
        words[source] = word;
        hasRow[source] = true;
    }

    /** Notes that a source has no more rows. */
    public void retire(int source) {
        words[source] = Long.MAX_VALUE;
        hasRow[source] = false;
    }

    /** Returns the first winner or {@link #NONE}, once every source has entered or retired. */
    public int start() {
        return unlessRetired(play(1));
    }

    /** Returns the next winner or {@link #NONE}, once the last has entered again or retired. */
    public int replay(int lastWinner) {
        int winner = lastWinner;
        for (int node = (lastWinner + words.length) >>> 1; node > 0; node >>>= 1) {
            int rival = losers[node];
            int swap = (winner ^ rival) & -beats(rival, winner); // A branch would be mispredicted half of the time.
            losers[node] = rival ^ swap;
            winner ^= swap;
        }
        return unlessRetired(winner);
    }

    private int play(int node) {
        if (node >= words.length) {
            return node - words.length;
        }
        int left = play(2 * node);
        int right = play(2 * node + 1);
        losers[node] = beats(right, left) == 1 ? left : right;
        return left ^ right ^ losers[node];
    }

    /** Returns 1 if a source's row comes before another's, and otherwise 0. */
    private int beats(int source, int other) {
        long a = words[source];
        long b = words[other];
        if (a == b) {
            return hasRow[source] && (!hasRow[other] || compareRows.applyAsInt(source, other) < 0) ? 1 : 0;
        }
        return -Bytes.belowMask(a, b);
    }

    private int unlessRetired(int source) {
        return hasRow[source] ? source : NONE;
    }
}
