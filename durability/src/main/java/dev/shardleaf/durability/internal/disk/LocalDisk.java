package dev.shardleaf.durability.internal.disk;

import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The machine's file system. */
public final class LocalDisk implements Disk {
    private static final Pattern NO_ROOM = Pattern.compile("(?i)no space|not enough space|quota|file too large");
    private static final long NEARLY_FULL_BYTES = 1 << 20;

    /** The free space of a file system that reports no size. */
    private static final long UNKNOWN_BYTES = Long.MAX_VALUE / 8;

    /** Windows cannot open a directory, and journals its entries by itself. */
    private static final boolean SYNCS_DIRECTORIES =
            !System.getProperty("os.name", "").startsWith("Windows");

    @Override
    public @Nullable Map<String, Long> list(Path directory) {
        Map<String, Long> sizes = new TreeMap<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(directory)) {
            files.forEach(file ->
                    sizes.put(file.getFileName().toString(), file.toFile().length()));
            return sizes;
        } catch (NoSuchFileException e) {
            return null;
        } catch (IOException e) {
            throw failure("list", directory, e);
        }
    }

    @Override
    public void createDirectory(Path directory) {
        Path parent = directory.toAbsolutePath().getParent();
        if (parent != null && !Files.isDirectory(directory)) {
            createDirectory(parent);
            try {
                Files.createDirectories(directory, OwnerOnly.directory());
            } catch (IOException e) {
                throw writeFailure(directory, e);
            }
            syncDirectory(parent);
        }
    }

    @Override
    public DiskFile open(Path file, Access access) {
        try {
            return new LocalFile(file, access);
        } catch (IOException e) {
            throw access == Access.CREATE ? writeFailure(file, e) : failure("open", file, e);
        }
    }

    @Override
    public void rename(Path from, Path to) {
        try {
            Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw writeFailure(to, e);
        }
    }

    @Override
    public void delete(Path file) {
        try {
            Files.deleteIfExists(file);
        } catch (IOException e) {
            throw failure("delete", file, e);
        }
    }

    @Override
    public void syncDirectory(Path directory) {
        if (SYNCS_DIRECTORIES) {
            try (AsynchronousFileChannel channel = AsynchronousFileChannel.open(directory, StandardOpenOption.READ)) {
                channel.force(true);
            } catch (IOException e) {
                throw failure("sync", directory, e);
            }
        }
    }

    @Override
    public @Nullable Lock tryLock(Path file, boolean shared) {
        try {
            return LocalLock.tryAcquire(file, shared);
        } catch (IOException e) {
            throw writeFailure(file, e);
        }
    }

    @Override
    public long usableBytes(Path directory) {
        long usable = directory.toFile().getUsableSpace();
        return usable > 0 || directory.toFile().getTotalSpace() > 0 ? usable : UNKNOWN_BYTES;
    }

    /** Returns what the system says of a file, or null if there is none. */
    static @Nullable BasicFileAttributes attributesOf(Path file) throws IOException {
        try {
            return Files.readAttributes(file, BasicFileAttributes.class);
        } catch (NoSuchFileException e) {
            return null;
        }
    }

    /** Returns what tells a file from a later one of its name, where the system says, or null if there is no file. */
    static @Nullable Object identityOf(@Nullable BasicFileAttributes file) {
        return file == null ? null : Objects.requireNonNullElse(file.fileKey(), "any file");
    }

    /**
     * Java tells a full disk only by the system's message, which may be in any language, so the free space counts too.
     */
    static DiskException writeFailure(Path file, IOException cause) {
        Path parent = file.toAbsolutePath().getParent();
        boolean nearlyFull = parent != null
                && parent.toFile().getTotalSpace() > 0
                && parent.toFile().getUsableSpace() < NEARLY_FULL_BYTES
                && Files.isWritable(parent);
        return nearlyFull
                        || NO_ROOM.matcher(String.valueOf(cause.getMessage()).replace(file.toString(), ""))
                                .find()
                ? DiskException.full(file, cause)
                : failure("write", file, cause);
    }

    static DiskException failure(String verb, Path file, IOException cause) {
        return DiskException.other(
                file,
                "Could not %s %s (%s). Check the path, its permissions and the device.".formatted(verb, file, cause),
                cause);
    }
}
