package dev.shardleaf.cli.directory;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.console.Sizes;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The token and TLS options. Secrets come from files or the environment, since anyone can read a command line. */
final class Credentials {
    private static final String TOKEN_VARIABLE = "SHARDLEAF_TOKEN";
    private static final String PASSWORD_VARIABLE = "SHARDLEAF_TLS_PASSWORD";
    private static final int MAX_SECRET_BYTES = 4096;
    private static final int MAX_PEM_BYTES = 4 << 20;

    @Option(
            names = "--token-file",
            paramLabel = "FILE",
            description = "Holds a secret that both nodes must know. Default: the variable " + TOKEN_VARIABLE
                    + " or else, without TLS, ~/.shardleaf/token.")
    @Nullable
    Path tokenFile;

    @Option(names = "--tls-cert", paramLabel = "FILE", description = "This node's certificate chain, in PEM.")
    @Nullable
    Path certificateFile;

    @Option(names = "--tls-key", paramLabel = "FILE", description = "Its private key, in PKCS #8 PEM.")
    @Nullable
    Path keyFile;

    @Option(
            names = "--tls-ca",
            paramLabel = "FILE",
            description = "The other node's certificate or its issuer's, in PEM.")
    @Nullable
    Path trustFile;

    @Option(
            names = "--tls-password-file",
            paramLabel = "FILE",
            description = "Holds the password of an encrypted key. Default: the variable " + PASSWORD_VARIABLE + ".")
    @Nullable
    Path passwordFile;

    /** Reads the token, if there is one. Call it once: the file may be a pipe. */
    @Nullable
    String readToken() {
        return readSecret(tokenFile, TOKEN_VARIABLE);
    }

    /** Reads the TLS files, if there are any. The context serves either side of a connection. */
    @Nullable
    SSLContext readTls() {
        if (certificateFile == null && keyFile == null && trustFile == null && passwordFile == null) {
            return null;
        }
        if (certificateFile == null || keyFile == null || trustFile == null) {
            throw CommandException.badInput(
                    "TLS needs --tls-cert, --tls-key and --tls-ca, because each node checks the other. Give all three.");
        }
        var certificate = new ByteArrayInputStream(read(certificateFile, MAX_PEM_BYTES));
        var key = new ByteArrayInputStream(read(keyFile, MAX_PEM_BYTES));
        var trusted = new ByteArrayInputStream(read(trustFile, MAX_PEM_BYTES));
        String password = readSecret(passwordFile, PASSWORD_VARIABLE);
        SslContextBuilder builder = SslContextBuilder.forClient().sslProvider(SslProvider.JDK);
        try {
            builder.trustManager(trusted);
        } catch (IllegalArgumentException e) {
            throw CommandException.badInput("%s holds no certificate in PEM. Check --tls-ca.".formatted(trustFile));
        }
        try {
            return ((JdkSslContext)
                            builder.keyManager(certificate, key, password).build())
                    .context();
        } catch (IllegalArgumentException | SSLException e) {
            throw CommandException.badInput(
                    "Cannot use %s and %s. Give a certificate and a PKCS #8 key in PEM, and a password only if the key is encrypted."
                            .formatted(certificateFile, keyFile));
        }
    }

    /**
     * Drops a byte order mark and a final line break. An empty secret is refused, because an unset shell variable would
     * otherwise turn the protection off.
     */
    private static @Nullable String readSecret(@Nullable Path file, String variable) {
        String secret = file == null
                ? System.getenv(variable)
                : decode(file).replaceFirst("\\r?\\n\\z", "").replaceFirst("\\A\\x{FEFF}", "");
        if (secret != null && secret.isEmpty()) {
            throw CommandException.badInput(
                    "%s is empty. Put the secret in it, or leave it out.".formatted(file == null ? variable : file));
        }
        return secret;
    }

    private static String decode(Path file) {
        try {
            return UTF_8.newDecoder()
                    .decode(ByteBuffer.wrap(read(file, MAX_SECRET_BYTES)))
                    .toString();
        } catch (CharacterCodingException e) {
            throw CommandException.badInput(
                    "%s is not text in UTF-8. Write random bytes as hexadecimal.".formatted(file));
        }
    }

    private static byte[] read(Path file, int maxBytes) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(maxBytes + 1);
            if (bytes.length > maxBytes) {
                throw CommandException.badInput(
                        "%s is larger than %s. Check its name.".formatted(file, Sizes.format(maxBytes)));
            }
            return bytes;
        } catch (IOException e) {
            throw CommandException.badInput("Cannot read %s: %s.".formatted(file, CommandException.reason(e)));
        }
    }
}
