package dev.shardleaf.rebalance.internal.wire;

/**
 * Why a side ends the connection.
 *
 * @param retryable whether the demander may connect again, to resume its session or start a new one
 */
public record Goodbye(boolean retryable, String reason) {
    private static final int MAX_REASON_CHARS = 1000;

    public Goodbye {
        reason = printable(reason);
    }

    /** A reason may quote a peer, and ends up in logs and terminals. */
    static String printable(String reason) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < Math.min(reason.length(), MAX_REASON_CHARS); i++) {
            text.append(Character.isISOControl(reason.charAt(i)) ? ' ' : reason.charAt(i));
        }
        return text.toString();
    }

    /** Returns the reason with a stop at its end, so that another sentence can follow. */
    public String sentence() {
        return reason.endsWith(".") || reason.endsWith("?") ? reason : reason + ".";
    }

    public FieldWriter writeTo(FieldWriter out) {
        return out.putInt(retryable ? 1 : 0).putString(reason);
    }

    public static Goodbye readFrom(FieldReader in) {
        return new Goodbye(in.getInt() != 0, in.getString());
    }
}
