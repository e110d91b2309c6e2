package dev.shardleaf.internal.versions;

import dev.shardleaf.core.internal.row.Bytes;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.core.internal.row.RowList;

/**
 * An old version of a key, as a row of that key. Its value is one of these, with little-endian ints:
 *
 * <pre>
 * absent:   nothing
 * whole:    | 0 | the old row |
 * patch:    | 1 | length of the old row | piece | piece | ...
 *
 * a piece:  | count | that many bytes |     or     | -count | where the newer row has them |
 * </pre>
 *
 * Rows are only bytes here, headers included. A place in the newer row counts from its end if it is negative, so a change
 * of length costs no more than any other.
 */
final class Version {
    static final byte WHOLE = 0;
    static final byte PATCH = 1;
    static final int KIND_BYTES = 1;
    static final int PIECES = KIND_BYTES + Integer.BYTES;

    private Version() {}

    static boolean isPatch(RowList versions, int row) {
        return versions.valueLength(row) > 0 && versions.array()[versions.valueOffset(row)] == PATCH;
    }

    /** Returns the length of the old row, of a version that has one. */
    static int rowBytes(RowList versions, int row) {
        return isPatch(versions, row)
                ? Bytes.getIntLittleEndian(versions.array(), versions.valueOffset(row) + KIND_BYTES)
                : versions.valueLength(row) - KIND_BYTES;
    }

    /** Returns the length of the piece that starts with this count. */
    static int pieceBytes(int count) {
        return Integer.BYTES + (count > 0 ? count : Integer.BYTES);
    }

    /**
     * Appends the old row, if there was one. A patch needs the newer row, as the only one of {@code newer}.
     *
     * @return false if the patch does not fit that row
     */
    static boolean restore(RowList versions, int row, RowList newer, RowBuffer out) {
        if (versions.valueLength(row) == 0) {
            return true;
        }
        int rowBytes = rowBytes(versions, row);
        int at = out.reserve(rowBytes);
        if (!isPatch(versions, row)) {
            System.arraycopy(versions.array(), versions.valueOffset(row) + KIND_BYTES, out.array(), at, rowBytes);
        } else if (newer.size() == 0 || !applyPatch(versions, row, newer, out.array(), at)) {
            return false;
        }
        out.commitRow(rowBytes);
        return true;
    }

    private static boolean applyPatch(RowList versions, int row, RowList newer, byte[] target, int targetOffset) {
        byte[] patch = versions.array();
        int end = versions.valueOffset(row) + versions.valueLength(row);
        int newerBytes = newer.rowBytes(0);
        int at = targetOffset;
        for (int piece = versions.valueOffset(row) + PIECES, count; piece < end; piece += pieceBytes(count)) {
            count = Bytes.getIntLittleEndian(patch, piece);
            if (count > 0) {
                System.arraycopy(patch, piece + Integer.BYTES, target, at, count);
            } else {
                int from = placeOf(patch, piece, newerBytes);
                if (from < 0 || from - count > newerBytes) {
                    return false;
                }
                System.arraycopy(newer.array(), newer.rowOffset(0) + from, target, at, -count);
            }
            at += Math.abs(count);
        }
        return true;
    }

    /** Returns where in a newer row of this length the bytes of a piece start. */
    static int placeOf(byte[] patch, int piece, int newerBytes) {
        int place = Bytes.getIntLittleEndian(patch, piece + Integer.BYTES);
        return place < 0 ? newerBytes + place : place;
    }
}
