package dev.shardleaf.bench.harness;

import dev.shardleaf.bench.report.Recording;
import dev.shardleaf.bench.report.Run;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;

/** What {@code ./shardleaf-bench} starts: runs one suite on this JDK, and records it. */
public final class Launcher {
    private static final int OWN_ARGUMENTS = 4;

    private Launcher() {}

    /** Takes the output directory, the commit, the suite, its main class, and then the suite's options. */
    public static void main(String[] args) throws Throwable {
        String suite = args[2];
        String[] options = Arrays.copyOfRange(args, OWN_ARGUMENTS, args.length);
        int jdk = Runtime.version().feature();
        Path directory = unused(Path.of(args[0]), suite + "-jdk" + jdk);
        String command = Arrays.stream(options)
                .map(Launcher::shown)
                .reduce("./shardleaf-bench " + suite, (line, word) -> line + " " + word);
        var run = new Run(command, args[1], Instant.now().toString(), jdk, Setting.describe(), false, List.of());
        Recording.start(directory, suite, run);
        try {
            Class.forName(args[3]).getMethod("main", String[].class).invoke(null, (Object) options);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
        Recording.finish();
    }

    /** No run replaces another. */
    private static Path unused(Path parent, String name) {
        Path directory = parent.resolve(name);
        for (int number = 2; Files.exists(directory); number++) {
            directory = parent.resolve(name + "-" + number);
        }
        return directory;
    }

    /** The command goes into the docs, so it names a file without its directories, and quotes as a shell needs. */
    private static String shown(String word) {
        String name = word.replaceAll("(?s).*/(?=.)|\\p{Cntrl}", "");
        return name.matches("[\\w,.=/-]+") ? name : "'" + name.replace("'", "'\\''") + "'";
    }
}
