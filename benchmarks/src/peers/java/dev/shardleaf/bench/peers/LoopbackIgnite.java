package dev.shardleaf.bench.peers;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import org.apache.ignite.configuration.DataRegionConfiguration;
import org.apache.ignite.configuration.DataStorageConfiguration;
import org.apache.ignite.configuration.IgniteConfiguration;
import org.apache.ignite.logger.NullLogger;
import org.apache.ignite.spi.communication.tcp.TcpCommunicationSpi;
import org.apache.ignite.spi.discovery.tcp.TcpDiscoverySpi;
import org.apache.ignite.spi.discovery.tcp.ipfinder.vm.TcpDiscoveryVmIpFinder;

/** Configures an Ignite node that stays on loopback. By default it would multicast and check for updates. */
final class LoopbackIgnite {
    private static final String HOST = "127.0.0.1";
    private static final long REGION_BYTES = 4L << 30;

    private LoopbackIgnite() {}

    /** Returns the settings of a node that listens on its own port and looks for its cluster only on the other. */
    static IgniteConfiguration configuration(Path directory, int ownPort, int clusterPort) throws IOException {
        if (!"false".equals(System.getProperty("IGNITE_UPDATE_NOTIFIER"))) {
            throw new IllegalStateException("Ignite would check for updates. Start its JVM with Peers.igniteFlags().");
        }
        var discovery = new TcpDiscoverySpi()
                .setLocalAddress(HOST)
                .setLocalPort(ownPort)
                .setLocalPortRange(0)
                .setIpFinder(new TcpDiscoveryVmIpFinder().setAddresses(List.of(HOST + ":" + clusterPort)));
        var communication = new TcpCommunicationSpi();
        communication.setLocalAddress(HOST);
        communication.setLocalPort(freePort());
        var region = new DataRegionConfiguration().setInitialSize(REGION_BYTES).setMaxSize(REGION_BYTES);
        return new IgniteConfiguration()
                .setLocalHost(HOST)
                .setDiscoverySpi(discovery)
                .setCommunicationSpi(communication)
                .setConnectorConfiguration(null)
                .setClientConnectorConfiguration(null)
                .setWorkDirectory(directory.toString())
                .setMetricsLogFrequency(0)
                .setGridLogger(new NullLogger())
                .setDataStorageConfiguration(
                        new DataStorageConfiguration().setPageSize(4096).setDefaultDataRegionConfiguration(region));
    }

    static int freePort() throws IOException {
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }
}
