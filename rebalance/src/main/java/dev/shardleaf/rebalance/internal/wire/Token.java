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
 *
 * <p>A nonce is 16 random bytes. A proof is the HMAC-SHA-256, keyed with the secret's UTF-8 bytes, of the frame's type
 * as one byte, the supplier's nonce and the demander's nonce.
 */
public final class Token {
    /** No secret: its nonces and proofs are empty, so it agrees only with a peer that has none either. */
    public static final Token NONE = new Token(new byte[0], false);

    private static final int NONCE_BYTES = 16;
    private static final String ALGORITHM = "HmacSHA256";

    private final byte[] secret;
    private final boolean isDefault;

    private Token(byte[] secret, boolean isDefault) {
        this.secret = secret;
        this.isDefault = isDefault;
    }

    public static Token of(String secret) {
        if (secret.isEmpty()) {
            throw new IllegalArgumentException("The token is empty. Give both nodes the same long random string.");
        }
        return new Token(secret.getBytes(UTF_8), false);
    }

    /**
     * Returns this token if it is set, and otherwise the user's own from the {@link TokenFile}.
     *
     * @param waived whether to go without the user's: with TLS, or on a server that is allowed to be insecure
     * @throws dev.shardleaf.rebalance.TransferException if the file is there and cannot be used
     */
    public Token orDefault(boolean waived) {
        return isSet() || waived
                ? this
                : new Token(
                        TokenFile.secretOf(System.getProperty("user.home", "")).getBytes(UTF_8), true);
    }

    /** Returns what a demander uses after this greeting. Only one that was given no token accepts a supplier with none. */
    public Token answering(byte[] supplierNonce) {
        return isDefault && supplierNonce.length == 0 ? NONE : this;
    }

    /** Loads what a handshake needs, which takes a fresh JVM tens of milliseconds. Call it where no peer waits for that. */
    public void warmUp() {
        byte[] nonce = nonce();
        proof(FrameType.HELLO, nonce, nonce);
    }

    public boolean isSet() {
        return secret.length > 0;
    }

    public byte[] nonce() {
        return isSet() ? randomBytes(NONCE_BYTES) : new byte[0];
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

    /** Throws unless the peer's proof is the one that this token gives. The peer hears the message, so it names no real path. */
    public void check(byte[] proof, FrameType frame, byte[] supplierNonce, byte[] demanderNonce) {
        if (!MessageDigest.isEqual(proof(frame, supplierNonce, demanderNonce), proof)) {
            String cause = isSet() && proof.length > 0
                    ? "the two nodes have different tokens"
                    : "only one of the two nodes has a token";
            throw WireException.violation(cause + ". Give both the same token, or give neither one and run both as the"
                    + " same user, with the same ~/.shardleaf/token");
        }
    }

    static byte[] randomBytes(int count) {
        byte[] bytes = new byte[count];
        Entropy.SOURCE.nextBytes(bytes);
        return bytes;
    }

    /** A class of its own, so that it is loaded at the first use. */
    private static final class Entropy {
        static final SecureRandom SOURCE = new SecureRandom();
    }
}
