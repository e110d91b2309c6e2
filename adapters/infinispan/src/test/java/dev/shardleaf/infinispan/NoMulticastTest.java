package dev.shardleaf.infinispan;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Properties;
import org.infinispan.remoting.transport.jgroups.BuiltinJGroupsChannelConfigurator;
import org.jgroups.conf.ProtocolConfiguration;
import org.junit.jupiter.api.Test;

/** Reads the stacks that Infinispan would fall back to, and starts neither. */
class NoMulticastTest {
    @Test
    void defaultStacksHaveOnlyAProtocolThatDoesNotExist() {
        assertThat(List.of(
                        BuiltinJGroupsChannelConfigurator.UDP(new Properties()),
                        BuiltinJGroupsChannelConfigurator.TCP(new Properties())))
                .allSatisfy(stack -> assertThat(stack.getProtocolStack())
                        .extracting(ProtocolConfiguration::getProtocolName)
                        .containsExactly("MULTICAST_IS_NOT_ALLOWED_HERE"));
    }
}
