package dev.shardleaf.bench.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** A directory for a peer's files, in memory where the system offers that. Deleted on close, and on Ctrl-C. */
public final class Scratch implements AutoCloseable {
    private static final Path SHARED_MEMORY = Path.of("/dev/shm");

    private final Path directory;
    private final Thread cleaner = new Thread(this::delete);

    public Scratch() throws IOException {
        this(Files.isWritable(SHARED_MEMORY) ? SHARED_MEMORY : Path.of(System.getProperty("java.io.tmpdir")));
    }

    /** Creates the directory within a given one, for a suite that measures a disk. */
    public Scratch(Path parent) throws IOException {
        directory = Files.createTempDirectory(parent, "shardleaf-bench");
        Runtime.getRuntime().addShutdownHook(cleaner);
    }

    public Path directory() {
        return directory;
    }

    @Override
    public void close() {
        Runtime.getRuntime().removeShutdownHook(cleaner);
        delete();
    }

    private void delete() {
        try (Stream<Path> paths = Files.walk(directory)) {
            for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(path);
            }
        } catch (IOException e) {
            throw new UncheckedIOException("Could not delete " + directory + ". Remove it by hand.", e);
        }
    }
}
