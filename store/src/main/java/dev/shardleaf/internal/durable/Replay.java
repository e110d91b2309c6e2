package dev.shardleaf.internal.durable;

import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.core.internal.row.SortedRows;
import dev.shardleaf.durability.internal.RunReader;
import dev.shardleaf.durability.internal.StoredPartition;
import dev.shardleaf.durability.internal.StoredRun;
import dev.shardleaf.durability.internal.Survey;
import dev.shardleaf.internal.partition.LocalPartition;
import dev.shardleaf.internal.threads.Crew;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * Loads a directory's rows into empty partitions. It reads the log first, and keeps each partition's logged rows on the
 * heap, which is called <em>staging</em>. Threads then load the partitions, the largest first. Each sorts the staged
 * rows and merges them into the last run that precedes the log, so that the index is built in one pass. A tree that is
 * too large for one thread is divided between several by key. Log rows that do not fit the heap follow in further
 * rounds. It is used once.
 */
final class Replay {
    private static final int MIN_ROWS_PER_THREAD = 4 << 10;
    private static final long MIN_PIECE_BYTES = 256 << 10;

    /** What staging and sorting take for each row, beside its bytes. */
    private static final int BYTES_PER_ROW = 48;

    /** The share of the heap's budget that is taken ahead for the rows' bytes. */
    private static final double ROW_SHARE = 2.0 / 3;

    /** What a partition has yet to get. */
    private static final class Pending {
        final StoredPartition stored;
        final LocalPartition partition;
        final RowBuffer staged = new RowBuffer();
        List<StoredRun> runs;

        Pending(StoredPartition stored, LocalPartition partition) {
            this.stored = stored;
            this.partition = partition;
            this.runs = stored.baseRuns();
        }

        long bytes() {
            return staged.bytes() + runs.stream().mapToLong(StoredRun::bytes).sum();
        }
    }

    /** One thread's working memory. */
    private final class Worker {
        final RunReader reader = survey.runReader();
        final SortedRows sorted = new SortedRows();
        final RunMerge merge = new RunMerge();
    }

    private final Survey survey;
    private final List<StoredPartition> stored;
    private final int threads;
    private final long heapBytes;
    private final Map<StoredPartition, Pending> pending = new HashMap<>();
    private final Restore restore = new Restore();

    /** How much of each partition's log is given room ahead, which saves its buffer from growing by copies. */
    private final double stagedShare;

    private final long reservedBytes;

    // The current round.
    private final List<Pending> due = new ArrayList<>();
    private long stagedBytes;
    private long stagedRows;

    Replay(
            Survey survey,
            List<StoredPartition> stored,
            Function<StoredPartition, LocalPartition> live,
            int threads,
            long heapBytes) {
        this.survey = survey;
        this.stored = stored;
        this.threads = threads;
        this.heapBytes = heapBytes;
        this.reservedBytes = Math.min(loggedBytes(stored), (long) (ROW_SHARE * heapBytes));
        this.stagedShare = (double) reservedBytes / Math.max(1, loggedBytes(stored));
        for (StoredPartition partition : stored) {
            Pending work = new Pending(partition, live.apply(partition));
            pending.put(partition, work);
            if (!work.runs.isEmpty()) {
                due.add(work);
            }
        }
    }

    /** Returns whether so much heap is likely to hold the whole log. */
    static boolean canStage(List<StoredPartition> stored, long heapBytes) {
        return loggedBytes(stored) <= ROW_SHARE * heapBytes;
    }

    void run() {
        survey.readLog(stored, this::stage);
        loadAll();
    }

    private static long loggedBytes(List<StoredPartition> stored) {
        return stored.stream().mapToLong(StoredPartition::loggedBytes).sum();
    }

    private void stage(StoredPartition partition, RowList rows) {
        Pending work = Objects.requireNonNull(pending.get(partition));
        long bytes = rows.bytes(0, rows.size());
        if (bytes > RunMerge.MAX_COPIED_BYTES) {
            loadAll();
            restore.apply(work.partition, rows, 0, rows.size());
            return;
        }
        if (stagedBytes + bytes > reservedBytes || reservedBytes + BYTES_PER_ROW * stagedRows > heapBytes) {
            loadAll();
        }
        if (work.staged.size() == 0 && bytes > 0) {
            work.staged.reserve(shareOf(work));
            if (work.runs.isEmpty()) {
                due.add(work);
            }
        }
        work.staged.addAll(rows, 0, rows.size());
        stagedBytes += bytes;
        stagedRows += rows.size();
    }

    private int shareOf(Pending work) {
        return (int) Math.ceil(work.stored.loggedBytes() * stagedShare);
    }

    private void loadAll() {
        long evenBytes =
                Math.max(MIN_PIECE_BYTES, due.stream().mapToLong(Pending::bytes).sum() / threads);
        due.sort(Comparator.comparingLong(work -> -work.bytes()));
        List<Pending> small = new ArrayList<>();
        for (Pending work : due) {
            if (2 * work.bytes() >= 3 * evenBytes
                    && !work.partition.table().order().isHashed()) {
                load(work, new Worker(), threads);
            } else {
                small.add(work);
            }
        }
        Crew.forEach(threads, small, () -> {
            Worker worker = new Worker();
            return work -> load(work, worker, 1);
        });
        due.clear();
        stagedBytes = 0;
        stagedRows = 0;
    }

    private void load(Pending work, Worker worker, int sharers) {
        worker.sorted.sort(work.staged, null, work.partition.table().order());
        RowList logged = worker.sorted.distinct();
        int last = work.runs.size() - 1;
        for (int depth = 0; depth < last; depth++) {
            loadRun(work, work.runs.get(depth), new RowBuffer(), worker, sharers);
        }
        BitSet applied = last < 0 ? new BitSet() : loadRun(work, work.runs.get(last), logged, worker, sharers);
        for (int from = applied.nextClearBit(0), to; from < logged.size(); from = applied.nextClearBit(to)) {
            to = applied.nextSetBit(from) < 0 ? logged.size() : applied.nextSetBit(from);
            apply(work.partition, logged, from, to, worker, sharers);
        }
        worker.sorted.clear();
        work.runs = List.of();
        work.staged.clearAndShrink(shareOf(work) + shareOf(work) / 2);
    }

    /** Returns which of the newer rows need not be applied any more. */
    private BitSet loadRun(Pending work, StoredRun run, RowList newer, Worker worker, int sharers) {
        BitSet applied = new BitSet();
        AtomicBoolean merged = new AtomicBoolean(true);
        int count = run.distinct() ? (int) Math.min(sharers, run.bytes() / MIN_PIECE_BYTES) : 1;
        share(count > 1 ? worker.reader.split(run, count) : List.of(run), worker, (piece, sharer) -> {
            sharer.merge.begin(work.partition, piece.rows(), newer);
            sharer.reader.read(work.stored, piece, (unused, rows) -> sharer.merge.add(rows));
            if (!sharer.merge.finish(applied)) {
                merged.set(false);
            }
        });
        return merged.get() ? applied : new BitSet();
    }

    private void apply(LocalPartition partition, RowList rows, int from, int to, Worker worker, int sharers) {
        int parts = Math.max(1, Math.min(sharers, (to - from) / MIN_ROWS_PER_THREAD));
        IntUnaryOperator start = part -> from + (int) ((long) (to - from) * part / parts);
        share(
                IntStream.range(0, parts).boxed().toList(),
                worker,
                (part, sharer) ->
                        sharer.merge.applyAlone(partition, rows, start.applyAsInt(part), start.applyAsInt(part + 1)));
    }

    /** Gives each task a thread of its own. */
    private <T> void share(List<T> tasks, Worker own, BiConsumer<T, Worker> action) {
        Thread caller = Thread.currentThread();
        Crew.forEach(tasks.size(), tasks, () -> {
            Worker worker = Thread.currentThread() == caller ? own : new Worker();
            return task -> action.accept(task, worker);
        });
    }
}
