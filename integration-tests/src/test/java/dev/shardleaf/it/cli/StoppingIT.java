package dev.shardleaf.it.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** However a run is cut short, the user is told why, and no process or file stays behind. */
@EnabledOnOs(OS.LINUX)
class StoppingIT {
    private final List<ProcessHandle> nodes = new ArrayList<>();

    @TempDir
    Path dir;

    @AfterEach
    void leavesNothingBehind() {
        List<ProcessHandle> survivors =
                nodes.stream().filter(StoppingIT::isRunning).toList();
        survivors.forEach(ProcessHandle::destroyForcibly);
        assertThat(survivors).isEmpty();
        assertThat(dir).isEmptyDirectory();
    }

    @ParameterizedTest
    @ValueSource(strings = {"supplier", "demander"})
    void aNodeDiesDuringTheMove(String role) throws Exception {
        try (Run run = startSlowMove()) {
            ProcessHandle victim = node(role);
            victim.destroyForcibly();

            assertThat(run.assertExit(1).err())
                    .contains("shardleaf: The " + role + " node (pid " + victim.pid() + ") was killed")
                    .doesNotContain("Exception");
            assertThat(run.out()).isEmpty();
        }
    }

    @Test
    void aNodeDiesWhileTheInputStalls() throws Exception {
        try (Run run = Run.rebalance(dir, "/dev/stdin", "--key", "id")) {
            run.process().getOutputStream().write(("id\n" + "1\n".repeat(40_000)).getBytes(UTF_8));
            run.process().getOutputStream().flush();
            findNodes(run, "Loading");
            node("demander").destroyForcibly();

            assertThat(run.assertExit(1).err()).contains("The demander node");
        }
    }

    @Test
    void theCommandIsTerminated() throws Exception {
        try (Run run = startSlowMove()) {
            run.process().toHandle().destroy();

            assertThat(run.assertExit(143).err()).endsWith("shardleaf: Interrupted. Both nodes were stopped.\n");
        }
    }

    /** Ctrl-C signals all three processes. The tests may run with SIGINT ignored, and a JVM treats SIGTERM alike. */
    @Test
    void theNodesAreSignalledJustBeforeTheCommand() throws Exception {
        try (Run run = startSlowMove()) {
            nodes.forEach(ProcessHandle::destroy);
            run.process().toHandle().destroy();

            assertThat(run.assertExit(143).err()).contains("Interrupted").containsOnlyOnce("shardleaf:");
        }
    }

    @Test
    void theCommandIsKilled() throws Exception {
        try (Run run = startSlowMove()) {
            run.process().destroyForcibly();

            Run.await("the nodes end", () -> nodes.stream().noneMatch(StoppingIT::isRunning));
            assertThat(run.err()).contains("killed, so its supplier node has stopped", "its demander node has stopped");
        }
    }

    private Run startSlowMove() throws Exception {
        Run run = Run.rebalance(dir, "--entries", "50000", "--throttle", "10k", "--writers", "1", "--out", "a.csv");
        findNodes(run, "Moving");
        return run;
    }

    private void findNodes(Run run, String step) throws Exception {
        Run.await(step, () -> run.err().contains(step) || !run.process().isAlive());
        run.process().children().forEach(nodes::add);
        assertThat(nodes).as(run.err()).hasSize(2);
        for (ProcessHandle node : nodes) {
            assertThat(Path.of(node.info().command().orElseThrow())).isEqualTo(Run.JAVA.toRealPath());
            assertThat(arguments(node)).contains("-Xmx64m");
        }
    }

    private ProcessHandle node(String role) {
        return nodes.stream()
                .filter(node -> arguments(node).contains(role))
                .findAny()
                .orElseThrow();
    }

    private static List<String> arguments(ProcessHandle process) {
        return List.of(process.info().arguments().orElseThrow());
    }

    /** An orphan that has ended stays listed until something reaps it, which in a container may be never. */
    private static boolean isRunning(ProcessHandle process) {
        try {
            return process.isAlive()
                    && !Files.readString(Path.of("/proc/" + process.pid() + "/stat"))
                            .contains(") Z ");
        } catch (IOException gone) {
            return false;
        }
    }
}
