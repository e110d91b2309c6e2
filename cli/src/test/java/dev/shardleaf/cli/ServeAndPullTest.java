package dev.shardleaf.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.Codecs;
import dev.shardleaf.IndexKind;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
@Tag("slow")
class ServeAndPullTest {
    private static final String PASSWORD = "only-for-this-test";

    @TempDir
    Path root;

    private Thread server;

    @BeforeEach
    void fillStore() {
        try (Store store = Store.builder().directory(root.resolve("a")).open()) {
            var hashed = TableOptions.defaults().index(IndexKind.HASH).partitions(3);
            store.table("events", Codecs.LONG, Codecs.STRING, hashed).appendAll(Collections.nCopies(1000, "event"));
            store.table("users", Codecs.STRING, Codecs.STRING).put("ada", "Ada");
        }
    }

    @AfterEach
    void stopServer() throws InterruptedException {
        server.interrupt();
        server.join();
    }

    @Test
    void pullsEveryTableAndThenOnlyWhatIsMissing() throws Exception {
        Map<Path, String> before = Call.filesOf(root.resolve("a"));
        String pull = "pull " + serve("") + " --dir @b --json";

        run(pull + " --table nope").fails(2, "one of \"events\", \"users\"");
        assertThat(root.resolve("b")).doesNotExist();
        run(pull + " --table events --partition 0,2").succeeds();
        run(pull).fails(2, "has rows", "--replace");
        run(pull + " --replace").succeeds();
        assertThat(run(pull + " --replace").succeeds()).contains("\"entries\": 1001", "\"received\": 0");

        assertCopied();
        assertThat(Call.filesOf(root.resolve("a"))).isEqualTo(before);
        try (Store copy = Store.builder().directory(root.resolve("b")).open()) {
            Table<Long, String> events = copy.table("events", Codecs.LONG, Codecs.STRING);
            events.clear();
            assertThat(events.append("next")).isGreaterThan(1000);
        }
    }

    @Test
    void aCopyThatHasBeenWrittenIsNotReplaced() throws Exception {
        String pull = "pull " + serve("") + " --dir @b --table users --replace";
        run(pull).succeeds();
        try (Store copy = Store.builder().directory(root.resolve("b")).open()) {
            copy.table("users", Codecs.STRING, Codecs.STRING).put("ada", "its own");
        }

        assertThat(run(pull).fails(1, "keeps its rows", "new --dir").err()).doesNotContain("()", "pull again");
        run("verify --dir @b").succeeds();
    }

    @Test
    void aTokenGuardsEvenTheNamesOfTables() throws Exception {
        Files.writeString(root.resolve("token"), "the right secret\n");
        Files.writeString(root.resolve("same"), "\uFEFFthe right secret");
        Files.writeString(root.resolve("other"), "a wrong secret\n");
        String pull = "pull " + serve(" --token-file @token") + " --dir @b";

        run(pull).fails(1, "different tokens", "same user");
        assertThat(run(pull + " --token-file @other")
                        .fails(1, "different tokens")
                        .err())
                .doesNotContain("secret", "events");
        assertThat(root.resolve("b")).doesNotExist();
        run(pull + " --token-file @same").succeeds();
        assertCopied();
    }

    @Test
    void withNoTokenTheUsersOwnGuardsTheTables() throws Exception {
        Files.writeString(root.resolve("other"), "a wrong secret\n");
        String pull = "pull " + serve("") + " --dir @b";
        Files.copy(Path.of(System.getProperty("user.home"), ".shardleaf", "token"), root.resolve("copy"));

        run(pull + " --token-file @other").fails(1, "different tokens");
        run(pull + " --token-file @copy").succeeds();
        assertCopied();
    }

    @Test
    void anInsecureServerAsksForNoProof() throws Exception {
        run("pull " + serve(" --allow-insecure") + " --dir @b").succeeds();
        assertCopied();
    }

    @Test
    void tlsAdmitsOnlyATrustedNode() throws Exception {
        makeKey("node");
        makeKey("stranger");
        String tls = " --tls-cert @node.crt --tls-key @node.key --tls-ca @node.crt";
        String pull = "pull " + serve(tls) + " --dir @b";

        run(pull + " --timeout 1").fails(1, "only one side use TLS");
        run(pull + " --tls-cert @stranger.crt --tls-key @stranger.key --tls-ca @node.crt")
                .fails(1, "did not list");
        run(pull + " --tls-cert @node.crt --tls-key @node.key --tls-ca @stranger.crt")
                .fails(1, "TLS failed");
        run(pull + " --tls-cert @node.crt --tls-key @node.crt --tls-ca @node.crt")
                .fails(2, "PKCS #8");
        assertThat(root.resolve("b")).doesNotExist();
        run(pull + tls).succeeds();
        assertCopied();
    }

    @Test
    void aPortThatIsTakenIsNamed() throws Exception {
        String address = serve("");
        assertThat(address).startsWith("127.0.0.1:");
        run("serve --dir @a --port " + address.substring(address.indexOf(':') + 1))
                .fails(1, "Cannot listen", address);
    }

    private void assertCopied() {
        assertThat(run("verify --json --dir @b").succeeds())
                .isEqualTo(run("verify --json --dir @a").succeeds());
    }

    /** Starts a server, and returns its address. */
    private String serve(String options) throws InterruptedException {
        var out = new StringWriter();
        var err = new StringWriter();
        String[] args = Call.split(root, "serve --dir @a --port 0" + options);
        server = new Thread(() -> Main.run(args, new PrintWriter(out, true), new PrintWriter(err, true)));
        server.start();
        while (!out.toString().endsWith("\n")) {
            assertThat(server.isAlive()).as("%s", err).isTrue();
            Thread.sleep(5);
        }
        return out.toString().strip().replaceFirst(".* on ", "");
    }

    private void makeKey(String name) throws Exception {
        Path file = root.resolve(name + ".p12");
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
        command.addAll(List.of("-genkeypair", "-alias", name, "-keyalg", "EC", "-dname", "CN=" + name));
        command.addAll(List.of("-ext", "san=ip:127.0.0.1", "-keystore", file.toString(), "-storepass", PASSWORD));
        assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
        KeyStore keys = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
        writePem(name + ".crt", "CERTIFICATE", keys.getCertificate(name).getEncoded());
        writePem(
                name + ".key",
                "PRIVATE KEY",
                keys.getKey(name, PASSWORD.toCharArray()).getEncoded());
    }

    private void writePem(String name, String label, byte[] bytes) throws IOException {
        String body = Base64.getMimeEncoder().encodeToString(bytes);
        Files.writeString(root.resolve(name), "-----BEGIN %s-----\n%s\n-----END %1$s-----\n".formatted(label, body));
    }

    private Call run(String line) {
        return Call.of(root, line);
    }
}
