package dev.shardleaf.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Runs a copy of {@code ./shardleaf} in a small project, with a stand-in for Maven that copies the real jar. */
@DisabledOnOs(OS.WINDOWS)
class LauncherIT {
    @TempDir
    Path dir;

    private Path project;
    private Path bin;
    private Path source;
    private Path jar;
    private String javaHome = System.getProperty("java.home");

    @BeforeEach
    void createProject() throws IOException {
        project = dir.resolve("my project");
        jar = project.resolve("cli/target/shardleaf.jar");
        source = Files.createDirectories(project.resolve("core/src/main")).resolve("A.java");
        Files.createFile(source);
        Files.createFile(project.resolve("pom.xml"));
        Files.copy(Run.ROOT.resolve("shardleaf"), project.resolve("shardleaf"), StandardCopyOption.COPY_ATTRIBUTES);

        bin = Files.createDirectory(dir.resolve("my bin"));
        Files.createSymbolicLink(bin.resolve("shardleaf"), Path.of("../my project/shardleaf"));
        for (String tool : List.of("readlink", "dirname", "sed", "find", "rm", "mkdir", "cp", "flock", "locale")) {
            borrowFromPath(tool);
        }
        script(bin.resolve("mvn"), "echo \"mvn $*\"; mkdir -p cli/target; cp \"$REAL_JAR\" cli/target/shardleaf.jar");
    }

    @Test
    void buildsOnceAndKeepsTheBuildOffStandardOutput() throws Exception {
        try (Run first = launch("--version")) {
            assertThat(first.assertExit(0).out()).matches("shardleaf \\d\\S+\n");
            assertThat(first.err()).contains("-Dquick", "-Dmaven.test.skip=true");
        }
        try (Run second = launch("rebalance", "no such.csv", "--key", "id")) {
            assertThat(second.assertExit(2).err()).startsWith("shardleaf: Cannot read no such.csv");
        }
    }

    @Test
    void buildsAgainAfterASourceIsChangedOrDeleted() throws Exception {
        assertBuilds();
        ageProject();
        Files.writeString(source, "changed");
        assertBuilds();
        ageProject();
        Files.delete(source);
        assertBuilds();
    }

    @Test
    void leavesNoJarAfterAFailedBuild() throws Exception {
        script(bin.resolve("mvn"), "mkdir -p cli/target; echo half >cli/target/shardleaf.jar; exit 1");

        assertFails("The build failed");
        assertThat(jar).doesNotExist();
    }

    @Test
    void saysWhatIsMissing() throws Exception {
        Files.delete(bin.resolve("mvn"));
        assertFails("Install Maven");

        javaHome = dir.toString();
        assertFails("which has no bin/java");

        javaHome = "";
        assertFails("Java was not found");

        script(bin.resolve("java"), "echo 'openjdk version \"1.8.0_402\"' >&2");
        assertFails("Java 17 or later is needed, and 'java' is 1.8.0_402");
    }

    private void assertBuilds() throws Exception {
        try (Run run = launch("--version")) {
            assertThat(run.assertExit(0).err()).contains("Building");
        }
    }

    private void assertFails(String message) throws Exception {
        try (Run run = launch("--version")) {
            assertThat(run.assertExit(1).err()).contains(message);
            assertThat(run.out()).isEmpty();
        }
    }

    private void ageProject() throws IOException {
        try (Stream<Path> paths = Files.walk(project)) {
            for (Path path : paths.toList()) {
                Files.setLastModifiedTime(path, FileTime.fromMillis(0));
            }
        }
    }

    private Run launch(String... args) throws IOException {
        var command = new ArrayList<>(List.of(bin.resolve("shardleaf").toString()));
        command.addAll(List.of(args));
        var builder = new ProcessBuilder(command).directory(dir.toFile());
        builder.environment().put("PATH", bin.toString());
        builder.environment().put("JAVA_HOME", javaHome);
        builder.environment().put("REAL_JAR", Run.JAR.toString());
        return new Run(builder);
    }

    private void borrowFromPath(String tool) throws IOException {
        for (String directory : System.getenv("PATH").split(File.pathSeparator, -1)) {
            if (Files.isExecutable(Path.of(directory, tool))) {
                script(bin.resolve(tool), "exec '" + Path.of(directory, tool) + "' \"$@\"");
                return;
            }
        }
    }

    private static void script(Path path, String body) throws IOException {
        Files.writeString(path, "#!/bin/sh\n" + body + "\n");
        assertThat(path.toFile().setExecutable(true)).isTrue();
    }
}
