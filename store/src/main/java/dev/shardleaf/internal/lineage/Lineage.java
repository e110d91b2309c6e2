package dev.shardleaf.internal.lineage;

import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The last few epochs of a partition's history. In an epoch one store made every change, so its branch and a position name the same rows
 * wherever they are found. Immutable.
 *
 * <pre>
 * | origin | term, branch, start | term, branch, start | ...
 * </pre>
 *
 * The origin and the branches are random. An epoch has the positions above its start, up to the start of the next.
 *
 * <p>Rows that have never left their store have no lineage. Their directory still records their epochs, with an origin of 0, because it may
 * be supplied while it is read-only. Only those epochs can then tell it from a copy of its files that has been written differently.
 */
public final class Lineage {
    /** That of rows which have never left their store. */
    public static final Lineage NONE = new Lineage(new long[0]);

    private static final int MAX_EPOCHS = 16;
    private static final int EPOCH_WORDS = 3;
    private static final long UNSHARED = 0;

    public static final int MAX_WORDS = 1 + MAX_EPOCHS * EPOCH_WORDS;

    /** The most that a word takes on the disk. */
    private static final int STORED_WORD_BYTES = 10;

    public static final int MAX_STORED_BYTES = MAX_WORDS * STORED_WORD_BYTES;

    private final long[] words;

    private Lineage(long[] words) {
        this.words = words;
    }

    /** Takes what {@link #words} gave, or throws {@link IllegalArgumentException}. */
    public static Lineage of(long... words) {
        if (words.length == 0) {
            return NONE;
        }
        Lineage lineage = new Lineage(words.clone());
        boolean isSound = words.length > 1 && words.length <= MAX_WORDS && words.length % EPOCH_WORDS == 1;
        for (int epoch = 0; isSound && epoch < lineage.epochs(); epoch++) {
            isSound = lineage.term(epoch) >= (epoch == 0 ? 0 : lineage.term(epoch - 1))
                    && lineage.start(epoch) > (epoch == 0 ? -1 : lineage.start(epoch - 1));
        }
        if (!isSound) {
            throw new IllegalArgumentException("a partition's lineage is malformed");
        }
        return lineage;
    }

    /** Returns one that is related to no other. */
    public static Lineage fresh() {
        long origin = ThreadLocalRandom.current().nextLong();
        return new Lineage(new long[] {origin, 0, origin, 0});
    }

    /** Returns the first epoch of rows that have never left their store. */
    public static Lineage unshared(long branch) {
        return new Lineage(new long[] {UNSHARED, 0, branch, 0});
    }

    /** Returns whether this is what only a directory keeps: the epochs of rows that have no lineage. */
    public boolean isUnshared() {
        return !isEmpty() && words[0] == UNSHARED;
    }

    public Lineage withOrigin(long origin) {
        long[] next = words.clone();
        next[0] = origin;
        return new Lineage(next);
    }

    public long[] words() {
        return words.clone();
    }

    public int maxStoredBytes() {
        return STORED_WORD_BYTES * words.length;
    }

    public boolean isEmpty() {
        return words.length == 0;
    }

    /** Returns whether both began in the same partition of the same store. */
    public boolean isRelatedTo(Lineage other) {
        return !isEmpty() && !other.isEmpty() && words[0] == other.words[0];
    }

    public long lastTerm() {
        return isEmpty() ? 0 : term(epochs() - 1);
    }

    /** Returns whether the last epoch has made no change by this position. */
    public boolean lastStartsAt(long position) {
        return !isEmpty() && start(epochs() - 1) == position;
    }

    /** Adds an epoch, in the place of any that made no change. The oldest is forgotten if there are too many. */
    Lineage then(long term, long start) {
        int end = epochOf(start) + 1;
        int first = end == MAX_EPOCHS ? 1 : 0;
        int at = 1 + (end - first) * EPOCH_WORDS;
        long[] next = new long[at + EPOCH_WORDS];
        next[0] = words[0];
        System.arraycopy(words, 1 + first * EPOCH_WORDS, next, 1, at - 1);
        next[at] = term;
        next[at + 1] = ThreadLocalRandom.current().nextLong();
        next[at + 2] = start;
        return new Lineage(next);
    }

    int epochs() {
        return words.length / EPOCH_WORDS;
    }

    /** Returns the epoch that led to a position, or -1. */
    int epochOf(long position) {
        int epoch = epochs() - 1;
        while (epoch >= 0 && start(epoch) >= position) {
            epoch--;
        }
        return epoch;
    }

    /** Returns the epoch that has a branch, or -1. */
    int find(long branch) {
        int epoch = epochs() - 1;
        while (epoch >= 0 && branch(epoch) != branch) {
            epoch--;
        }
        return epoch;
    }

    long term(int epoch) {
        return words[1 + epoch * EPOCH_WORDS];
    }

    long branch(int epoch) {
        return words[2 + epoch * EPOCH_WORDS];
    }

    long start(int epoch) {
        return words[3 + epoch * EPOCH_WORDS];
    }

    @Override
    public String toString() {
        return Arrays.toString(words);
    }
}
