package dev.shardleaf.rebalance.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.shardleaf.core.internal.alert.Alerts;
import dev.shardleaf.rebalance.TransferException;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.CharacterCodingException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * The secret of nodes that were given none: the text in {@code .shardleaf/token} under the user's home. Windows has no
 * modes, so there the file inherits the home's access list.
 */
final class TokenFile {
    private static final boolean POSIX =
            FileSystems.getDefault().supportedFileAttributeViews().contains("posix");
    private static final int SECRET_BYTES = 32;
    private static final int MAX_FILE_BYTES = 4096;
    private static final char BYTE_ORDER_MARK = 0xFEFF;
    private static final String REPLACE = "Delete it to get a new one, or copy it again from the other node.";

    private static @Nullable String secretOfThisJvm;

    private TokenFile() {}

    /** Reads the file, after creating it if it is missing. If that fails, it returns a secret that only this JVM has. */
    static String secretOf(String home) {
        Path file;
        try {
            file = Path.of(home, ".shardleaf", "token");
            // For a user whom the system does not know, the JVM gives "?".
            if (!file.isAbsolute()) {
                throw new IOException("it is not an absolute path");
            }
            if (!Files.exists(file, NOFOLLOW_LINKS)) {
                create(file);
            }
        } catch (IOException | InvalidPathException e) {
            return secretOfThisJvm(home, e);
        }
        return read(file);
    }

    private static String read(Path file) {
        try {
            if (!Files.isRegularFile(file)) {
                throw refusal(file, "is not a file. " + REPLACE);
            }
            if (POSIX
                    && !PosixFilePermissions.toString(Files.getPosixFilePermissions(file))
                            .endsWith("------")) {
                throw refusal(file, "is open to other users. Run chmod 600 on it, or delete it to get a new one.");
            }
            byte[] bytes;
            try (var in = new FileInputStream(file.toFile())) {
                bytes = in.readNBytes(MAX_FILE_BYTES + 1);
            }
            if (bytes.length > MAX_FILE_BYTES) {
                throw refusal(file, "is larger than 4 KiB. " + REPLACE);
            }
            String secret = decode(bytes);
            if (secret.isEmpty()) {
                throw refusal(file, "is empty. " + REPLACE);
            }
            return secret;
        } catch (CharacterCodingException e) {
            throw refusal(file, "is not text in UTF-8. " + REPLACE);
        } catch (IOException e) {
            throw refusal(file, "cannot be read: " + e + ". Make this user its owner, or delete it to get a new one.");
        }
    }

    /** Leaves out what editors and shells put around a text. Windows PowerShell saves it as UTF-16, with a mark. */
    private static String decode(byte[] bytes) throws CharacterCodingException {
        boolean wide = bytes.length >= 2 && (bytes[0] & 0xFE) == 0xFE;
        String text = (wide ? UTF_16 : UTF_8)
                .newDecoder()
                .decode(ByteBuffer.wrap(bytes))
                .toString();
        return text.substring(text.indexOf(BYTE_ORDER_MARK) == 0 ? 1 : 0).strip();
    }

    /** The file gets its name only once it is whole and on the disk, and never in place of another process's. */
    private static synchronized void create(Path file) throws IOException {
        Path directory = file.resolveSibling("");
        try {
            Files.createDirectory(directory, mode("rwx------"));
        } catch (FileAlreadyExistsException e) {
            // It is the user's own, or another process came first.
        }
        Path draft = Files.createTempFile(directory, "token", ".new", mode("rw-------"));
        try {
            try (var out = new FileOutputStream(draft.toFile())) {
                out.write((newSecret() + "\n").getBytes(UTF_8));
                out.getFD().sync();
            }
            publish(draft, file);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    private static void publish(Path draft, Path file) throws IOException {
        try {
            Files.createLink(file, draft);
        } catch (FileAlreadyExistsException e) {
            // Another process came first, and its secret holds.
        } catch (IOException | UnsupportedOperationException noHardLinks) {
            // A rename would replace the winner's file, so processes take turns.
            try (var turn = FileChannel.open(
                    file.resolveSibling("token.lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
                turn.lock();
                if (!Files.exists(file, NOFOLLOW_LINKS)) {
                    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
                }
            }
        }
    }

    private static synchronized String secretOfThisJvm(String home, Exception why) {
        if (secretOfThisJvm == null) {
            secretOfThisJvm = newSecret();
            Alerts.TRANSFER.warn("Cannot create .shardleaf/token in the home directory '" + home + "' (" + why
                    + "), so only nodes in this JVM share the default secret. Give both nodes the same token, or set"
                    + " user.home to a directory that can be written.");
        }
        return secretOfThisJvm;
    }

    private static String newSecret() {
        return HexFormat.of().formatHex(Token.randomBytes(SECRET_BYTES));
    }

    private static FileAttribute<?>[] mode(String mode) {
        return POSIX
                ? new FileAttribute<?>[] {PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(mode))}
                : new FileAttribute<?>[0];
    }

    private static TransferException refusal(Path file, String predicate) {
        return new TransferException("The token file " + file + " " + predicate);
    }
}
