package dev.shardleaf.durability.internal;

import dev.shardleaf.durability.internal.disk.DiskException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps as much of the disk free as a checkpoint of every row would write. Only a checkpoint deletes the log, and it
 * must write before it deletes, so a log that took this room could never give it back. Thread-safe, and takes no lock.
 *
 * <pre>
 * | rows | garbage | spare | kept for a checkpoint |
 *  \--- files ----/ \----------- free ------------/
 * </pre>
 *
 * Writes turn spare bytes into garbage, and a checkpoint turns them back.
 */
final class DiskSpace implements LogWriter.RoomLimit {
    /** How much of the space for garbage is taken. */
    enum Pressure {
        LOW,
        /** Half: a checkpoint is to start beside the writers. */
        RISING,
        /**
         * Three quarters: writers are to wait for a checkpoint. The rest is for those who hold locks, and cannot wait.
         */
        HIGH
    }

    /**
     * What was free and what was garbage when a checkpoint began, and how much had been written beside checkpoints
     * until then.
     */
    private record Start(long freeBytes, long garbageBytes, long takenBytes) {}

    /** For the headers of a checkpoint's files, and for their last blocks on the disk. */
    private static final int OVERHEAD_BYTES = 16 << 10;

    /** Less garbage than this is never worth a checkpoint. */
    private static final int LEAST_GARBAGE_BYTES = Log.MARGIN_BYTES;

    /**
     * Garbage below one part in this many of the rows is not worth a checkpoint either, until a write would be refused.
     */
    private static final int LEAST_GARBAGE_PARTS = 64;

    private final Folder folder;
    private final Log log;
    private final Images images;
    private final FileSweeper files;
    private final LongSupplier logBytes;
    private final AtomicLong runBytes = new AtomicLong();
    private volatile @Nullable Start runningCheckpoint;
    private volatile Pressure pressure = Pressure.LOW;

    DiskSpace(Folder folder, Log log, Images images, FileSweeper files, LongSupplier logBytes) {
        this.folder = folder;
        this.log = log;
        this.images = images;
        this.files = files;
        this.logBytes = logBytes;
    }

    /** Returns the pressure as it was last measured. It is measured whenever the log grows. */
    Pressure pressure() {
        return pressure;
    }

    /**
     * Measures the pressure, and returns the spare bytes. They are negative if a checkpoint of every row would not fit.
     */
    long measure() {
        long rowBytes = images.totalBytes();
        long spare = freeBytes() - rowBytes - OVERHEAD_BYTES;
        // Garbage has its room until the checkpoint ends, although it stops counting once the manifest is replaced.
        Start start = runningCheckpoint;
        long garbage = Math.max(garbageBytes(rowBytes), start == null ? 0 : start.garbageBytes());
        if (garbage <= Math.max(spare, Math.max(LEAST_GARBAGE_BYTES, rowBytes / LEAST_GARBAGE_PARTS))) {
            pressure = Pressure.LOW;
        } else {
            pressure = garbage / 3 > spare ? Pressure.HIGH : Pressure.RISING;
        }
        return spare;
    }

    /**
     * Returns how many bytes may be written now. That is usually half of the spare bytes, because a new row needs room
     * twice: in its file, and in the next checkpoint. If there is no garbage, a checkpoint would gain nothing, so the
     * write is assumed to replace rows and may have all the spare bytes.
     */
    @Override
    public long bytes() {
        long spare = measure();
        return hasGarbage() || files.isWanted() ? spare / 2 : spare;
    }

    /**
     * Like {@link #bytes}, for a bulk load or a transfer. It leaves out the room that the log file has already taken,
     * because writers may fill that without asking again.
     */
    long bytesForRuns() {
        return bytes() - Math.max(0, log.room());
    }

    /** Returns whether the disk itself is short of what a checkpoint needs next, so that no quota is to blame. */
    boolean isExhausted() {
        return folder.disk.usableBytes(folder.path) < log.reservedBytes() + OVERHEAD_BYTES;
    }

    @Override
    public DiskException refusal(long wantedBytes) {
        return DiskException.keptForCheckpoint(
                folder.path, freeBytes(), images.totalBytes() + OVERHEAD_BYTES, wantedBytes);
    }

    boolean hasGarbage() {
        return logBytes.getAsLong() + files.looseBytes() > LEAST_GARBAGE_BYTES
                || garbageBytes(images.totalBytes()) > LEAST_GARBAGE_BYTES;
    }

    /** Returns the most that can be spare once a checkpoint has left no garbage. */
    long spareWithoutGarbage() {
        return measure() + logBytes.getAsLong() + files.keptBytes();
    }

    /** The room that the log has taken ahead counts, because a checkpoint starts by giving it back. */
    long freeBytes() {
        Start start = runningCheckpoint;
        return start == null
                ? log.room() + folder.disk.usableBytes(folder.path)
                : start.freeBytes() - (takenBytes() - start.takenBytes());
    }

    /** Notes the runs of a load or a copy, whose room a running checkpoint must not count on. */
    void countRuns(long bytes) {
        runBytes.addAndGet(bytes);
    }

    /**
     * Stops asking the disk for its free space until the checkpoint ends, because the checkpoint uses up room that was
     * kept for it.
     */
    void checkpointBegins() {
        long takenBytes = takenBytes();
        runningCheckpoint = new Start(freeBytes(), garbageBytes(images.totalBytes()), takenBytes);
    }

    /** Call it once the files that the checkpoint has replaced are deleted. */
    void checkpointEnds() {
        runningCheckpoint = null;
        measure();
    }

    private long takenBytes() {
        return log.appendedBytes() + runBytes.get();
    }

    /**
     * Estimates the garbage. The files may hold the rows in fewer bytes than {@code rowBytes}, so the log and the
     * {@link FileSweeper#looseBytes} always count.
     */
    private long garbageBytes(long rowBytes) {
        return logBytes.getAsLong() + Math.max(files.looseBytes(), files.keptBytes() - rowBytes);
    }
}
