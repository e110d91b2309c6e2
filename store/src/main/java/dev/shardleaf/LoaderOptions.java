package dev.shardleaf;

/** How a {@link Loader} works. Immutable: each setter returns a changed copy. */
public final class LoaderOptions {
    private static final long MAX_BUFFER_BYTES = 1L << 30;
    private static final int MAX_PARALLELISM = 256;
    private static final LoaderOptions DEFAULTS =
            new LoaderOptions(8 << 20, Math.min(4, Runtime.getRuntime().availableProcessors()), false);

    private final long bufferBytes;
    private final int parallelism;
    private final boolean isolated;

    private LoaderOptions(long bufferBytes, int parallelism, boolean isolated) {
        this.bufferBytes = bufferBytes;
        this.parallelism = parallelism;
        this.isolated = isolated;
    }

    /**
     * Returns the options of a loader that overwrites, with 8 MiB of buffers and a thread for each processor, up to 4.
     */
    public static LoaderOptions defaults() {
        return DEFAULTS;
    }

    /**
     * Caps the bytes of the rows that wait to be written, counting 64 bytes of bookkeeping for each. The default is 8
     * MiB, and the maximum 1 GiB. Buffers grow by doubling, so allow twice this much heap. A row larger than
     * {@code bufferBytes / (8 * parallelism)} is not buffered but written by its {@code put}, so any value can be
     * loaded under any cap.
     */
    public LoaderOptions bufferBytes(long bytes) {
        if (bytes < 1 || bytes > MAX_BUFFER_BYTES) {
            throw new IllegalArgumentException(
                    "bufferBytes is %,d. Use from 1 to %,d.".formatted(bytes, MAX_BUFFER_BYTES));
        }
        return new LoaderOptions(bytes, parallelism, isolated);
    }

    /** Returns the cap on the rows that wait. */
    public long bufferBytes() {
        return bufferBytes;
    }

    /** Sets how many batches may be written at once, each by a thread of its own: from 1 to 256. */
    public LoaderOptions parallelism(int threads) {
        if (threads < 1 || threads > MAX_PARALLELISM) {
            throw new IllegalArgumentException(
                    "The parallelism is %d. Use from 1 to %d.".formatted(threads, MAX_PARALLELISM));
        }
        return new LoaderOptions(bufferBytes, threads, isolated);
    }

    /** Returns how many batches may be written at once. */
    public int parallelism() {
        return parallelism;
    }

    /**
     * Sets whether only absent keys are loaded, which is off by default. A row is then discarded if its key already has
     * a value, from this loader or from anyone else, so the first value wins. {@link Loader#rowsRolledBack} counts the
     * discarded rows, and {@link Loader#remove} is refused.
     */
    public LoaderOptions isolated(boolean onlyAbsentKeys) {
        return new LoaderOptions(bufferBytes, parallelism, onlyAbsentKeys);
    }

    /** Returns whether only absent keys are loaded. */
    public boolean isolated() {
        return isolated;
    }

    @Override
    public String toString() {
        return "LoaderOptions[bufferBytes=%d, parallelism=%d, isolated=%b]"
                .formatted(bufferBytes, parallelism, isolated);
    }
}
