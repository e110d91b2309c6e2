package dev.shardleaf.rebalance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.Table;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class TlsTest extends TwoNodes {
    private static final String PASSWORD = "only-for-this-test";

    /** Its certificate names the loopback address. */
    private static KeyStore supplierKeys;

    /** Its certificate names no host. */
    private static KeyStore demanderKeys;

    @BeforeAll
    static void makeKeys(@TempDir Path directory) throws Exception {
        supplierKeys = selfSigned(directory.resolve("supplier"), "-ext", "san=dns:localhost,ip:127.0.0.1,ip:::1");
        demanderKeys = selfSigned(directory.resolve("demander"));
    }

    @Test
    void copiesBetweenNodesThatTrustEachOther() throws Exception {
        Table<Long, String> users = load(source, 4, 20_000);
        InetSocketAddress address = listen(context(supplierKeys, demanderKeys));

        run(Transfer.builder(target, address, USERS).tls(context(demanderKeys, supplierKeys)));

        assertSame(users, users(target));
    }

    @Test
    void refusesADemanderWithoutATrustedCertificate() throws Exception {
        load(source, 1, 10);
        InetSocketAddress address = listen(context(supplierKeys, demanderKeys));

        assertRefused(Transfer.builder(target, address, USERS).tls(context(supplierKeys, supplierKeys)), "Gave up");
        assertRefused(Transfer.builder(target, address, USERS).tls(context(null, supplierKeys)), "Gave up");
        assertRefused(Transfer.builder(target, address, USERS).timeout(Duration.ofSeconds(1)), "only one side use TLS");
    }

    @Test
    void refusesASupplierThatIsNotWhoItShouldBe() throws Exception {
        load(source, 1, 10);
        SSLContext trustsOnlyItself = context(demanderKeys, demanderKeys);
        InetSocketAddress untrusted = listen(context(supplierKeys, demanderKeys));
        InetSocketAddress misnamed = listen(trustsOnlyItself);

        assertRefused(Transfer.builder(target, untrusted, USERS).tls(trustsOnlyItself), "TLS failed");
        assertRefused(Transfer.builder(target, misnamed, USERS).tls(trustsOnlyItself), "subject alternative names");
        assertRefused(pull().tls(trustsOnlyItself), "only one side use TLS");
    }

    @Test
    void refusesAContextThatWasNeverInitialized() throws Exception {
        SSLContext blank = SSLContext.getInstance("TLS");
        assertThatThrownBy(() -> SupplyServer.builder(source).tls(blank))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("Call its init");
        assertThatThrownBy(() -> pull().tls(blank))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("Call its init");
    }

    private void assertRefused(Transfer.Builder transfer, String reason) {
        assertThatThrownBy(transfer::start)
                .isInstanceOf(TransferException.class)
                .hasMessageContaining(reason);
        assertThat(target.tableNames()).isEmpty();
    }

    private InetSocketAddress listen(SSLContext context) {
        return closeLater(SupplyServer.builder(source).tls(context).start()).address();
    }

    private static KeyStore selfSigned(Path file, String... extra) throws Exception {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
        command.addAll(List.of("-genkeypair", "-keyalg", "EC", "-dname", "CN=" + file.getFileName()));
        command.addAll(List.of("-keystore", file.toString(), "-storepass", PASSWORD));
        command.addAll(List.of(extra));
        Process keytool = new ProcessBuilder(command).redirectErrorStream(true).start();
        List<String> output = keytool.inputReader().lines().toList();
        assertThat(keytool.waitFor()).as("%s", output).isZero();
        return KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
    }

    private static SSLContext context(KeyStore own, KeyStore trusted) throws Exception {
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(own, PASSWORD.toCharArray());
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(trusted);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }
}
