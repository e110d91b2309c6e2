package dev.shardleaf.rebalance;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.util.Version;
import org.junit.jupiter.api.Test;

/** Guards the run on netty 4.1 against passing on the newer jars. */
class NettyVersionTest {
    @Test
    void everyJarIsOfTheVersionThatThisRunIsFor() {
        assertThat(Version.identify().values())
                .extracting(Version::artifactVersion)
                .isNotEmpty()
                .allMatch(version -> version.startsWith(System.getProperty("expected.netty", "4.2.")));
    }
}
