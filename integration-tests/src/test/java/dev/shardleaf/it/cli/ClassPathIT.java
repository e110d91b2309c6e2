package dev.shardleaf.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClassPathIT {
    private static final String PROGRAM = """
            import dev.shardleaf.*;
            import dev.shardleaf.rebalance.*;
            import java.net.InetSocketAddress;
            import java.time.Duration;

            class Program {
                public static void main(String[] args) {
                    try (Store a = Store.builder().open(); Store b = Store.builder().open()) {
                        a.table("users", Codecs.LONG, Codecs.STRING).put(1L, "Ada");
                        var loopback = new InetSocketAddress("127.0.0.1", 0);
                        try (SupplyServer server = SupplyServer.builder(a).bind(loopback).start();
                                Transfer transfer = Transfer.builder(b, server.address(), "users").start()) {
                            transfer.await(Duration.ofMinutes(1));
                        }
                        System.out.print(b.table("users", Codecs.LONG, Codecs.STRING).get(1L));
                        b.verify();
                    }
                }
            }
            """;

    /** From JDK 22 on, native access changes how memory is addressed. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aProgramNeedsOnlyTheJarAndHearsNothingFromIt(boolean nativeAccess, @TempDir Path dir) throws Exception {
        Path program = Files.writeString(dir.resolve("Program.java"), PROGRAM);
        var command = new ArrayList<>(List.of(
                Run.JAVA.toString(),
                "-Duser.home=" + System.getProperty("user.home"),
                "-cp",
                Run.JAR.toString(),
                program.toString()));
        if (nativeAccess) {
            command.add(1, "--enable-native-access=ALL-UNNAMED");
        }

        try (var run = new Run(new ProcessBuilder(command))) {
            assertThat(run.assertExit(0).out()).isEqualTo("Ada");
            assertThat(run.err()).isEmpty();
        }
    }
}
