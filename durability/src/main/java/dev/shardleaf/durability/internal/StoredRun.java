package dev.shardleaf.durability.internal;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Blocks of one partition's rows, end to end in a file of rows. They are applied in order, so a later row wins.
 *
 * @param distinct whether it is known that no key comes twice, so that any order will do
 */
public record StoredRun(long file, long offset, long bytes, long rows, boolean distinct) {
    /** The row count of a piece of a run. */
    static final long UNCOUNTED = -1;

    /** Returns this run, as one in which no key comes twice. */
    public StoredRun asDistinct() {
        return new StoredRun(file, offset, bytes, rows, true);
    }

    /** Returns how long each file must be to hold these runs. */
    static Map<Long, Long> endsByFile(List<StoredRun> runs) {
        Map<Long, Long> ends = new TreeMap<>();
        runs.forEach(run -> ends.merge(run.file(), run.end(), Math::max));
        return ends;
    }

    long end() {
        return offset + bytes;
    }
}
