package dev.shardleaf.cli.directory;

import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.console.Text;
import dev.shardleaf.cli.options.Checks;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and writes {@code HOST:PORT}, with an IPv6 host in brackets. */
final class Addresses {
    static final int MAX_PORT = 65_535;

    private static final Pattern HOST_AND_PORT = Pattern.compile("(\\[[^\\]]+]|[^:\\[\\]]+):(\\d{1,5})");

    private Addresses() {}

    static InetSocketAddress parse(String text) {
        Matcher parts = HOST_AND_PORT.matcher(text);
        if (!parts.matches()) {
            throw CommandException.badInput(
                    "%s is not HOST:PORT. Give one such as 127.0.0.1:7400 or [::1]:7400.".formatted(Text.quote(text)));
        }
        int port = Integer.parseInt(parts.group(2));
        Checks.range("The port", port, 1, MAX_PORT);
        return resolve(parts.group(1), port);
    }

    static InetSocketAddress resolve(String host, int port) {
        try {
            return new InetSocketAddress(InetAddress.getByName(host), port);
        } catch (UnknownHostException e) {
            throw CommandException.badInput("The host %s is unknown. Check its name.".formatted(Text.quote(host)));
        }
    }

    static String format(InetSocketAddress address) {
        String host = address.getAddress().getHostAddress();
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort();
    }
}
