package dev.shardleaf.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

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

    @Test
    void aProgramNeedsOnlyTheJarAndHearsNothingFromIt(@TempDir Path dir) throws Exception {
        Path program = Files.writeString(dir.resolve("Program.java"), PROGRAM);

        try (var run =
                new Run(new ProcessBuilder(Run.JAVA.toString(), "-cp", Run.JAR.toString(), program.toString()))) {
            assertThat(run.assertExit(0).out()).isEqualTo("Ada");
            assertThat(run.err()).isEmpty();
        }
    }
}
