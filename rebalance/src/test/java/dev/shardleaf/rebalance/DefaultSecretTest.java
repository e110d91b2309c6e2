package dev.shardleaf.rebalance;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.Store;
import dev.shardleaf.rebalance.internal.demand.TableInquiry;
import dev.shardleaf.rebalance.internal.wire.FrameType;
import dev.shardleaf.rebalance.internal.wire.Token;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/** The secret of nodes that were given none. */
@Isolated("It changes user.home.")
class DefaultSecretTest extends TwoNodes {
    private Path home = Path.of("");

    @BeforeEach
    void moveHome(@TempDir Path directory) {
        String before = System.getProperty("user.home");
        closeLater(() -> System.setProperty("user.home", before));
        home = directory;
        System.setProperty("user.home", home.toString());
        load(source, 2, 10);
    }

    @Test
    void anotherUserCanNeitherListNorPull() throws IOException {
        InetSocketAddress address = serve(SupplyServer.builder(source));
        assertThat(list(address)).containsExactly(USERS);
        System.setProperty(
                "user.home", Files.createDirectory(home.resolve("other")).toString());

        assertThatThrownBy(() -> list(address)).hasMessageContainingAll("different tokens", "same user");
        assertThatThrownBy(Transfer.builder(target, address, USERS)::start)
                .isInstanceOf(TransferException.class)
                .hasMessageContainingAll("same token", "same user");
        assertThat(target.tableNames()).isEmpty();

        run(Transfer.builder(target, address, USERS)
                .token(Files.readString(file()).strip()));
        assertSame(users(source), users(target));
    }

    @Test
    void anInsecureServerSuitsOnlyADemanderThatWasGivenNoToken() {
        InetSocketAddress address = serve(SupplyServer.builder(source).allowInsecure(true));
        assertThatThrownBy(Transfer.builder(target, address, USERS).token("mine")::start)
                .hasMessageContaining("only one of the two nodes has a token");
        assertThat(file()).doesNotExist();

        assertThat(list(address)).containsExactly(USERS);
        run(Transfer.builder(target, address, USERS));
        assertSame(users(source), users(target));
    }

    @Test
    void aFileThatWasSavedAgainGivesTheSameSecret() throws IOException {
        InetSocketAddress address = serve(SupplyServer.builder(source));
        String secret = Files.readString(file()).strip();
        for (byte[] saved : List.of(
                secret.getBytes(UTF_8),
                (secret + "\r\n").getBytes(UTF_8),
                (secret + " \n\n").getBytes(UTF_8),
                ("\uFEFF" + secret + "\r\n").getBytes(UTF_8),
                ("\uFEFF" + secret + "\r\n").getBytes(UTF_16LE),
                secret.getBytes(UTF_16))) {
            Files.write(file(), saved);
            assertThat(list(address)).containsExactly(USERS);
        }
    }

    @Test
    void aFileWithNoUsableSecretIsRefused() throws IOException {
        serve(SupplyServer.builder(source));
        for (String blank : List.of("", "\n", "\uFEFF\r\n")) {
            Files.writeString(file(), blank);
            assertRefused("is empty. Delete it");
        }
        Files.write(file(), new byte[] {(byte) 0xC3, 0x28});
        assertRefused("is not text");
        Files.writeString(file(), "x".repeat(5_000));
        assertRefused("is larger than");
        Files.delete(file());
        Files.createDirectory(file());
        assertRefused("is not a file");
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void onlyItsOwnerMayReadTheFile() throws IOException {
        serve(SupplyServer.builder(source));
        assertThat(Files.getPosixFilePermissions(file())).isEqualTo(PosixFilePermissions.fromString("rw-------"));
        assertThat(Files.getPosixFilePermissions(home.resolve(".shardleaf")))
                .isEqualTo(PosixFilePermissions.fromString("rwx------"));
        for (String mode : List.of("rw-r-----", "rw----r--", "rw--w----")) {
            Files.setPosixFilePermissions(file(), PosixFilePermissions.fromString(mode));
            assertRefused("chmod 600");
        }
    }

    @Test
    void withNoHomeTheNodesOfOneJvmAgree() {
        for (String none : List.of(home.resolve("missing").toString(), "?")) {
            System.setProperty("user.home", none);
            InetSocketAddress address = serve(SupplyServer.builder(source));
            run(Transfer.builder(newStore(Store.builder()), address, USERS));
            assertThatThrownBy(Transfer.builder(target, address, USERS).token("guess")::start)
                    .hasMessageContaining("different tokens");
        }
        assertThat(home).isEmptyDirectory();
    }

    @Test
    void processesThatRaceAgree() throws Exception {
        List<Process> racers = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            Process racer = new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "java")
                                    .toString(),
                            "-Duser.home=" + home,
                            "-cp",
                            System.getProperty("java.class.path"),
                            Racer.class.getName())
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            closeLater(racer::destroyForcibly);
            racers.add(racer);
        }
        for (Process racer : racers) {
            assertThat(racer.inputReader().readLine()).isEqualTo("ready");
        }
        for (Process racer : racers) {
            racer.getOutputStream().close();
        }
        for (Process racer : racers) {
            assertThat(racer.inputReader().readLine()).isEqualTo(Racer.proof());
        }
        assertThat(home.resolve(".shardleaf").toFile().list()).containsExactly("token");
    }

    @Test
    void aProofIsTheHmacOfTheFrameTypeAndBothNonces() {
        assertThat(Token.of("k").proof(FrameType.HELLO, new byte[] {1, 2}, new byte[] {3}))
                .asHexString()
                .isEqualToIgnoringCase("4fa432147a308a1bebb162de49d4fb03d796982c76c5408ccaca14009cc702c8");
    }

    private Path file() {
        return home.resolve(".shardleaf/token");
    }

    private InetSocketAddress serve(SupplyServer.Builder builder) {
        return closeLater(builder.start()).address();
    }

    private static List<String> list(InetSocketAddress address) {
        return TableInquiry.ask(address, null, Token.NONE, WAIT);
    }

    private void assertRefused(String reason) {
        assertThatThrownBy(SupplyServer.builder(source)::start)
                .isInstanceOf(TransferException.class)
                .hasMessageContainingAll(file().toString(), reason);
        assertThatThrownBy(pull()::start).hasMessageContainingAll(file().toString(), reason);
    }

    /** Takes the default secret when its input ends, and prints a proof with it. */
    static final class Racer {
        public static void main(String[] args) throws IOException {
            Token.of("any").warmUp();
            System.out.println("ready");
            System.in.readAllBytes();
            System.out.println(proof());
        }

        static String proof() {
            return HexFormat.of()
                    .formatHex(Token.NONE.orDefault(false).proof(FrameType.HELLO, new byte[1], new byte[1]));
        }
    }
}
