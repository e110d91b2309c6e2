package dev.shardleaf.internal.versions;

import dev.shardleaf.core.internal.alert.Damage;
import dev.shardleaf.core.internal.row.Bytes;
import dev.shardleaf.core.internal.row.LatestRows;
import dev.shardleaf.core.internal.row.Link;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.freelist.internal.RowReader;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Appends rows in the format of {@link Version} to a buffer. Reusable, for one thread at a time. */
final class VersionEncoder {
    /** A shorter row is saved whole: a patch would save little, and must be rewritten with each later change. */
    private static final int MIN_PATCHED_BYTES = 128;

    /** A run of bytes that both rows share gets a piece of its own if it is at least this long. */
    private static final int MIN_SHARED_BYTES = 16;

    private static final int KEPT_BYTES = 128 << 10;
    private static final int NO_PIECE = -1;
    private static final RowBuffer NO_ROWS = new RowBuffer();

    private final RowBuffer oldRow = new RowBuffer();
    private RowBuffer out = NO_ROWS;

    private int keyLength;

    /** Where the row's content starts in the buffer, and ends so far. */
    private int start;

    private int end;

    /** The last piece, if it holds bytes and so can take more. */
    private int openPiece;

    /** Queues the old version of a key whose row, at {@code link} or none, is about to become {@code next}, or be removed for null. */
    void enqueue(RowReader rows, long link, @Nullable RowList next, int row, LatestRows queue) {
        if (link == Link.NONE) {
            begin(Objects.requireNonNull(next), row, queue.rows());
            finish(); // The version of an absent key has no value.
        } else {
            Damage.check(rows.read(link, oldRow), "an entry links to no row", link);
            if (next == null
                    || next.isRemoval(row)
                    || oldRow.rowBytes(0) < MIN_PATCHED_BYTES
                    || !tryPatch(oldRow, next, row, queue.rows())) {
                begin(oldRow, 0, queue.rows());
                putKind(Version.WHOLE);
                putBytes(oldRow.array(), oldRow.rowOffset(0), oldRow.rowBytes(0));
                finish();
            }
            oldRow.clearAndShrink(KEPT_BYTES);
        }
        joinWithQueued(queue);
    }

    /** Appends one version with the effect of two: restoring {@code newer}, and then applying the patch {@code older}. */
    void addBoth(RowList older, int olderRow, RowList newer, int newerRow, RowBuffer target) {
        boolean whole = !Version.isPatch(newer, newerRow);
        begin(older, olderRow, target);
        putKind(whole ? Version.WHOLE : Version.PATCH);
        if (!whole) {
            putInt(Version.rowBytes(older, olderRow));
        }
        byte[] patch = older.array();
        int patchEnd = older.valueOffset(olderRow) + older.valueLength(olderRow);
        int betweenBytes = Version.rowBytes(newer, newerRow);
        int count;
        for (int piece = older.valueOffset(olderRow) + Version.PIECES;
                piece < patchEnd;
                piece += Version.pieceBytes(count)) {
            count = Bytes.getIntLittleEndian(patch, piece);
            int from = count > 0 ? piece + Integer.BYTES : Version.placeOf(patch, piece, betweenBytes);
            if (count > 0 && whole) {
                putBytes(patch, from, count);
            } else if (count > 0) {
                putOwn(patch, from, count);
            } else if (whole) {
                putBytes(newer.array(), newer.valueOffset(newerRow) + Version.KIND_BYTES + from, -count);
            } else {
                putSlice(newer, newerRow, from, from - count);
            }
        }
        finish();
    }

    /** If the key of the version just queued had one already, leaves it a single version that restores the earlier row. */
    private void joinWithQueued(LatestRows queue) {
        int earlier = queue.indexIfNew();
        if (earlier != LatestRows.NONE) {
            RowBuffer rows = queue.rows();
            if (Version.isPatch(rows, earlier)) {
                addBoth(rows, earlier, rows, rows.size() - 1, oldRow);
            }
            rows.truncate(rows.size() - 1);
            rows.addAll(oldRow);
            queue.index();
            oldRow.clearAndShrink(KEPT_BYTES);
        }
    }

    /**
     * Appends the patch that restores the only row of {@code old} from the row that replaces it, or returns false if that would be
     * over half of the row. It takes from the newer row only what both have in the same place, so it gives the old row whether or
     * not the change has happened.
     */
    private boolean tryPatch(RowList old, RowList next, int row, RowBuffer target) {
        byte[] before = old.array();
        byte[] after = next.array();
        int beforeAt = old.rowOffset(0);
        int afterAt = next.rowOffset(row);
        int beforeBytes = old.rowBytes(0);
        int afterBytes = next.rowBytes(row);
        int shorter = Math.min(beforeBytes, afterBytes);
        int tail = beforeBytes == afterBytes
                ? 0
                : sharedTail(before, beforeAt + beforeBytes, after, afterAt + afterBytes, shorter);
        begin(old, 0, target);
        putKind(Version.PATCH);
        putInt(beforeBytes);
        int covered = 0;
        int sharedBytes = tail;
        for (int at = 0, limit = shorter - tail; at < limit; ) {
            int same = Arrays.mismatch(before, beforeAt + at, beforeAt + limit, after, afterAt + at, afterAt + limit);
            same = same < 0 ? limit - at : same;
            if (same >= MIN_SHARED_BYTES) {
                putOwn(before, beforeAt + covered, at - covered);
                putShared(at, same);
                covered = at + same;
                sharedBytes += same;
            } else if (at + tail - sharedBytes > beforeBytes / 2) {
                return false;
            }
            at += same + Long.BYTES;
        }
        putOwn(before, beforeAt + covered, beforeBytes - tail - covered);
        putShared(-tail, tail);
        if (end - start - keyLength > beforeBytes / 2) {
            return false;
        }
        finish();
        return true;
    }

    private static int sharedTail(byte[] a, int aEnd, byte[] b, int bEnd, int limit) {
        int tail = 0;
        while (tail + Long.BYTES <= limit
                && Bytes.getLongBigEndian(a, aEnd - tail - Long.BYTES)
                        == Bytes.getLongBigEndian(b, bEnd - tail - Long.BYTES)) {
            tail += Long.BYTES;
        }
        return tail;
    }

    /** Writes the pieces that yield a range of the row that a patch restores. */
    private void putSlice(RowList patches, int row, int from, int to) {
        byte[] patch = patches.array();
        for (int piece = patches.valueOffset(row) + Version.PIECES, at = 0; at < to; ) {
            int count = Bytes.getIntLittleEndian(patch, piece);
            int skipped = Math.max(0, from - at);
            int taken = Math.min(Math.abs(count), to - at) - skipped;
            if (count > 0) {
                putOwn(patch, piece + Integer.BYTES + skipped, taken);
            } else {
                putShared(Bytes.getIntLittleEndian(patch, piece + Integer.BYTES) + skipped, taken);
            }
            at += Math.abs(count);
            piece += Version.pieceBytes(count);
        }
    }

    private void putOwn(byte[] bytes, int offset, int count) {
        if (count > 0) {
            if (openPiece == NO_PIECE) {
                openPiece = end;
                putInt(0);
            }
            putBytes(bytes, offset, count);
            Bytes.putIntLittleEndian(out.array(), openPiece, end - openPiece - Integer.BYTES);
        }
    }

    private void putShared(int place, int count) {
        if (count > 0) {
            openPiece = NO_PIECE;
            putInt(-count);
            putInt(place);
        }
    }

    private void begin(RowList keys, int row, RowBuffer target) {
        out = target;
        keyLength = keys.keyLength(row);
        start = out.reserveContent(0);
        end = start;
        openPiece = NO_PIECE;
        putBytes(keys.array(), keys.keyOffset(row), keyLength);
    }

    private void finish() {
        out.commitContent(keyLength, end - start - keyLength, false);
        out = NO_ROWS;
    }

    private void putKind(byte kind) {
        int at = claim(Version.KIND_BYTES);
        out.array()[at] = kind;
    }

    private void putInt(int value) {
        int at = claim(Integer.BYTES);
        Bytes.putIntLittleEndian(out.array(), at, value);
    }

    private void putBytes(byte[] bytes, int offset, int count) {
        int at = claim(count);
        System.arraycopy(bytes, offset, out.array(), at, count);
    }

    private int claim(int count) {
        end += count;
        out.reserveContent(end - start);
        return end - count;
    }
}
