package dev.shardleaf.rebalance.internal.wire;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;

/**
 * What a demander asks for. The frame's header names the session to resume and the last frame applied in it. The
 * supplier refuses a table that it lacks, and tables whose partition counts differ.
 *
 * @param transferId random, and the same on every connection of one transfer
 * @param attempt counts the transfer's connections, from 1. A new session's id is the transfer id plus the attempt.
 * @param follow flag 1: whether changes are to continue after a copy is complete
 * @param needsAll flag 2: whether the supplier is to refuse the session unless every partition is complete there
 * @param maxPatchBytes the most bytes of rows that the demander takes for one partition in place of a copy
 * @param tables 1 to 255 names
 * @param partitions a bitmap, with partition 0 in the lowest bit of the first byte; empty for all
 */
public record Hello(
        long transferId,
        int attempt,
        boolean follow,
        boolean needsAll,
        int timeoutMillis,
        int maxPatchBytes,
        List<String> tables,
        BitSet partitions) {
    public static final int MAX_TABLES = 255;

    private static final int FOLLOW = 1;
    private static final int NEEDS_ALL = 2;

    /** The id of the session that this connection opens, if it resumes none. */
    public long newSession() {
        return transferId + attempt;
    }

    /** The partitions that are asked for, among those of a table that has this many. */
    public BitSet partitionsOf(int partitionCount) {
        if (!partitions.isEmpty()) {
            return partitions.get(0, partitionCount);
        }
        BitSet all = new BitSet();
        all.set(0, partitionCount);
        return all;
    }

    public FieldWriter writeTo(FieldWriter out) {
        out.putLong(transferId).putInt(attempt).putInt((follow ? FOLLOW : 0) | (needsAll ? NEEDS_ALL : 0));
        out.putInt(timeoutMillis).putInt(maxPatchBytes).putInt(tables.size());
        for (String table : tables) {
            out.putString(table);
        }
        return out.putBytes(partitions.toByteArray());
    }

    public static Hello readFrom(FieldReader in) {
        long transferId = in.getLong();
        int attempt = in.getInt("attempt", 1, Integer.MAX_VALUE);
        int flags = in.getInt();
        int timeoutMillis = in.getInt("timeout", 1, Integer.MAX_VALUE);
        int maxPatchBytes = in.getInt("size of a patch", 0, Integer.MAX_VALUE);
        List<String> tables = new ArrayList<>();
        for (int i = in.getInt("number of tables", 1, MAX_TABLES); i > 0; i--) {
            tables.add(in.getString());
        }
        return new Hello(
                transferId,
                attempt,
                (flags & FOLLOW) != 0,
                (flags & NEEDS_ALL) != 0,
                timeoutMillis,
                maxPatchBytes,
                tables,
                BitSet.valueOf(in.getBytes()));
    }

    /** Returns a transfer's name, which is the same on both nodes. */
    public static String nameOf(List<String> tables, long transferId) {
        return tables.get(0) + "-" + HexFormat.of().toHexDigits(transferId);
    }
}
