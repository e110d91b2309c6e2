package dev.shardleaf;

import org.jspecify.annotations.Nullable;

/**
 * The disk has no room for a write, beyond the space that the store keeps free for checkpoints. The write has changed
 * nothing, except that a call which works in steps, such as {@code invokeAll}, {@code removeRange}, {@code clear} or a
 * loader, keeps its earlier steps. Reads continue, and writes work again once there is room.
 *
 * <p>A store keeps working as long as the disk holds twice its rows and twice the largest write, plus about 50 KiB. A
 * row counts as its key, its value and a header of 4 to 16 bytes. A checkpoint must rewrite the rows before it can
 * delete anything, so the store keeps that much free. The remaining space is for garbage, which is the log and the rows
 * in files that have since been replaced.
 *
 * <ul>
 *   <li>When garbage fills half of its space, a checkpoint starts in the background.
 *   <li>When it fills three quarters, or a write does not fit, writers wait for a checkpoint.
 *   <li>If other writes have reserved the room that a write needs, it waits up to 5 seconds for them.
 *   <li>A bulk load that needs more than a quarter of the remaining space commits with no checkpoint or other such load
 *       running at the same time.
 *   <li>A closure holds locks, and so cannot wait for a checkpoint. A call's results may be refused if they and the
 *       other writes under way take more than an eighth of the space for garbage. The next call then makes room first.
 *   <li>A transfer may fill the disk, and so may a bulk load that replaces none or all of each partition's rows. Other
 *       writes are then refused until twice the rows fit again.
 * </ul>
 *
 * <p>Removals may use the space that is kept free, and 32 KiB are set aside for {@code clear} and {@code drop}, so
 * removing rows always leads back to a store that accepts writes. After a {@code clear} or a {@code drop}, a file that
 * held only those rows is deleted within seconds. The space that they took in the log and in other files is freed by a
 * checkpoint, which needs room for the partitions that it rewrites.
 */
public final class DiskFullException extends StorageException {
    private static final long serialVersionUID = 1;

    /** Creates the exception with its message and what led to it. */
    public DiskFullException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
