package dev.shardleaf.rebalance.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * A shared secret, which each side proves that it knows by signing both sides' nonces. The secret itself never
 * travels, and a recorded proof is of no use on another connection.
 */
public final class Token {
    /** No secret: its nonces and proofs are empty, so it agrees only with a peer that has none either. */
    public static final Token NONE = new Token(new byte[0]);

    private static final String ALGORITHM = "HmacSHA256";
    private static final int NONCE_BYTES = 16;

    private final byte[] secret;

    private Token(byte[] secret) {
        this.secret = secret;
    }

    public static Token of(String secret) {
        if (secret.isEmpty()) {
            throw new IllegalArgumentException("The token is empty. Give both nodes the same long random string.");
        }
        return new Token(secret.getBytes(UTF_8));
    }

    public boolean isSet() {
        return secret.length > 0;
    }

    public byte[] nonce() {
        byte[] nonce = new byte[isSet() ? NONCE_BYTES : 0];
        if (isSet()) {
            new SecureRandom().nextBytes(nonce);
        }
        return nonce;
    }

    /** The proof that goes into a frame of the given type, which tells the two sides' proofs apart. */
    public byte[] proof(FrameType frame, byte[] supplierNonce, byte[] demanderNonce) {
        if (!isSet()) {
            return new byte[0];
        }
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(new SecretKeySpec(secret, ALGORITHM));
            mac.update((byte) frame.code);
            mac.update(supplierNonce);
            return mac.doFinal(demanderNonce);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This JVM cannot compute " + ALGORITHM, e);
        }
    }

    /** Throws unless the peer's proof is the one that this token gives. */
    public void check(byte[] proof, FrameType frame, byte[] supplierNonce, byte[] demanderNonce) {
        if (!MessageDigest.isEqual(proof(frame, supplierNonce, demanderNonce), proof)) {
            throw WireException.violation(
                    isSet() && proof.length > 0
                            ? "the two nodes have different tokens"
                            : "only one of the two nodes has a token");
        }
    }
}
