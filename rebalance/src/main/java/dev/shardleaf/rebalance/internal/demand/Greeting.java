package dev.shardleaf.rebalance.internal.demand;

import dev.shardleaf.rebalance.internal.wire.FieldWriter;
import dev.shardleaf.rebalance.internal.wire.FrameReader;
import dev.shardleaf.rebalance.internal.wire.FrameType;
import dev.shardleaf.rebalance.internal.wire.Token;

/** A supplier's greeting, after which each side proves the token to the other. */
final class Greeting {
    private final byte[] supplierNonce;
    private final Token token;
    private final byte[] nonce;

    Greeting(FrameReader frame, Token own) {
        supplierNonce = frame.fields().getBytes();
        token = own.answering(supplierNonce);
        nonce = token.nonce();
    }

    /** Writes the first fields of the frame that answers it. */
    FieldWriter answer(FrameType type, FieldWriter fields) {
        return fields.putBytes(nonce).putBytes(token.proof(type, supplierNonce, nonce));
    }

    /** Reads the proof that the supplier's reply begins with, and throws if it is wrong. */
    void checkReply(FrameReader frame) {
        token.check(frame.fields().getBytes(), frame.type(), supplierNonce, nonce);
    }
}
