package dev.shardleaf.infinispan.example;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;

/** A {@link Member} in a process of its own, which ends when this one does. */
final class MemberProcess implements AutoCloseable {
    private final Process process;

    MemberProcess(String name, int port, int firstPort) throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        process = new ProcessBuilder(
                        java,
                        "-Xmx256m",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Member.class.getName(),
                        name,
                        Integer.toString(port),
                        Integer.toString(firstPort))
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
    }

    /** Asks for {@link Member#verifiedRows}. */
    long verifiedRows() {
        try {
            process.getOutputStream().write('\n');
            process.getOutputStream().flush();
            String answer = process.inputReader(UTF_8).readLine();
            if (answer == null) {
                throw new IllegalStateException("A member has ended. Its error is above.");
            }
            return Long.parseLong(answer);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Ends the process as a crash would, with no chance to hand anything over. */
    void kill() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() {
        kill();
    }
}
