package dev.shardleaf.rebalance.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;

/**
 * A shared secret, which each side proves that it knows by signing both sides' nonces. The secret itself never
 * travels, and a recorded proof is of no use on another connection.
 */
public final class Token {
    /** No secret: its nonces and proofs are empty, so it agrees only with a peer that has none either. */
    public static final Token NONE = new Token(new byte[0], false);

    private static final int NONCE_BYTES = 16;
    private static final int BLOCK_BYTES = 64;
    private static final int INNER_PAD = 0x36;
    private static final int OUTER_PAD = 0x5c;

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

    /**
     * The proof that goes into a frame of the given type, which tells the two sides' proofs apart. It is HMAC-SHA-256,
     * spelled out as in RFC 2104, because {@code Mac} would first load several providers and the JCE's policy files.
     */
    public byte[] proof(FrameType frame, byte[] supplierNonce, byte[] demanderNonce) {
        if (!isSet()) {
            return new byte[0];
        }
        MessageDigest hash = sha256();
        byte[] key = secret.length > BLOCK_BYTES ? hash.digest(secret) : secret;
        hash.update(padded(key, INNER_PAD));
        hash.update((byte) frame.code);
        hash.update(supplierNonce);
        byte[] inner = hash.digest(demanderNonce);
        hash.update(padded(key, OUTER_PAD));
        return hash.digest(inner);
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

    private static byte[] padded(byte[] key, int pad) {
        byte[] block = new byte[BLOCK_BYTES];
        for (int i = 0; i < block.length; i++) {
            block[i] = (byte) (i < key.length ? key[i] ^ pad : pad);
        }
        return block;
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("This JVM cannot compute SHA-256", e);
        }
    }

    /** A class of its own, so that it is loaded at the first use. */
    private static final class Entropy {
        static final SecureRandom SOURCE = new SecureRandom();
    }
}
