package dev.shardleaf.rebalance.internal.wire;

/** What a frame is for. */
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
    /** Numbered sections and their rows from the supplier. */
    SUPPLY(6),
    /** What either side has applied and sent. Also the heartbeat and, from the demander, the grant of credits. */
    ACK(7),
    /** In place of a {@link Hello}: asks which tables there are. */
    LIST(8),
    /** The supplier's answer to that: {@link TableNames}. */
    TABLES(9),
    /** Between replicators, in place of a {@link Hello}: who has dialled whom. */
    JOIN(10),
    /** What a partition's owner wants of another replicator. */
    ORDERS(11),
    /** What that replicator holds. */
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
