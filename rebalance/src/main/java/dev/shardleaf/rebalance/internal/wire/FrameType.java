package dev.shardleaf.rebalance.internal.wire;

/**
 * What a frame is for. A header's session is 0 until the {@code WELCOME}, except that a {@code HELLO} names the session
 * to resume. Its number is 0 unless the frame's type gives it a meaning. A receiver ignores a frame of another session,
 * and a numbered frame that it has already applied.
 */
public enum FrameType {
    /** The supplier's first frame: a nonce for the token check. */
    GREETING(1),
    /** The demander's first frame: a {@link Hello}. */
    HELLO(2),
    /** The supplier accepts the transfer: a {@link Welcome}. */
    WELCOME(3),
    /** Either side's last frame: a {@link Goodbye}. */
    GOODBYE(4),
    /** Numbered sections from the demander. */
    REQUEST(5),
    /**
     * Numbered sections and their rows from the supplier, which fills a frame to 512 KiB and sends a larger row alone.
     * The demander ends the session if a length exceeds its limit, a row is malformed, a section is out of order, a
     * tree's keys do not ascend, or a key is too long or belongs to another partition.
     */
    SUPPLY(6),
    /**
     * Says what the sender has applied and sent, and serves as the heartbeat. The connection ends if it counts more
     * frames as sent than have arrived. The demander's also grants credits and sets the throttle, where 2<sup>63</sup>
     * - 1 means no limit.
     *
     * <p>One {@code ACK} may cover several frames. This demander sends one for every five credits, and at once for a
     * frame that is under 128 KiB or that advances a backup.
     */
    ACK(7),
    /** In place of a {@link Hello}: asks which tables there are. */
    LIST(8),
    /** The supplier's answer to {@link #LIST}: {@link TableNames}. The demander then ends the connection. */
    TABLES(9),
    /**
     * Sent by the replicator that dialled, in place of a {@link Hello}. The session is 1 from the answering
     * {@link #WELCOME} on.
     */
    JOIN(10),
    /**
     * What a partition's owner wants of another replicator. The orders are 0 {@code ASK}, 1 {@code CLAIM}, 2
     * {@code LOST}, 3 {@code UNRELATED}, 4 {@code FOLLOW}, 5 {@code KEEP} and 6 {@code DROP}, which
     * {@code replicate.Order} explains. The first four are answered with a report.
     */
    ORDERS(11),
    /**
     * What a replicator holds. The last frame of the answer to an {@link #ORDERS} frame has the number 1, and only then
     * may the next orders be sent.
     *
     * <p>A report's kind is 0 if the node has no copy and knows of none, 1 if it would also start the partition empty,
     * 2 if it has no copy but knows that there has been one, and 3 if it has a copy.
     *
     * <p>The generation counts how often the cluster's assignment numbers have started again. A new owner's term is
     * {@code generation * 2^49 + assignment * 32}, or one more than the last term if that is greater.
     */
    REPORTS(12);

    private static final FrameType[] ALL = values();

    final int code;

    FrameType(int code) {
        this.code = code;
    }

    static FrameType of(int code) {
        for (FrameType type : ALL) {
            if (type.code == code) {
                return type;
            }
        }
        throw WireException.violation("a frame has the unknown type " + code);
    }
}
