package dev.shardleaf.durability.internal;

import dev.shardleaf.durability.internal.disk.Disk;
import dev.shardleaf.durability.internal.disk.DiskException;
import dev.shardleaf.durability.internal.disk.DiskFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** Files in memory. It never fails, unless a test overrides a method to. */
class ByteDisk implements Disk {
    final Map<Path, byte[]> files = new TreeMap<>();

    @Override
    public Map<String, Long> list(Path directory) {
        Map<String, Long> sizes = new TreeMap<>();
        files.forEach((file, bytes) -> {
            if (directory.equals(file.getParent())) {
                sizes.put(file.getFileName().toString(), (long) bytes.length);
            }
        });
        return sizes;
    }

    @Override
    public DiskFile open(Path file, Access access) {
        if (access == Access.CREATE) {
            files.put(file, new byte[0]);
        } else if (!files.containsKey(file)) {
            throw DiskException.other(file, "There is no " + file, new IOException());
        }
        return new DiskFile() {
            @Override
            public long size() {
                return bytes().length;
            }

            @Override
            public void read(long position, byte[] bytes, int offset, int length) {
                System.arraycopy(bytes(), Math.toIntExact(position), bytes, offset, length);
            }

            @Override
            public void write(long position, byte[] bytes, int offset, int length) {
                truncate(Math.max(size(), position + length));
                System.arraycopy(bytes, offset, bytes(), (int) position, length);
            }

            @Override
            public void truncate(long size) {
                files.put(file, Arrays.copyOf(bytes(), (int) size));
            }

            @Override
            public void sync() {}

            @Override
            public void close() {}

            private byte[] bytes() {
                return Objects.requireNonNull(files.get(file));
            }
        };
    }

    @Override
    public void rename(Path from, Path to) {
        files.put(to, Objects.requireNonNull(files.remove(from)));
    }

    @Override
    public void delete(Path file) {
        files.remove(file);
    }

    @Override
    public void createDirectory(Path directory) {}

    @Override
    public void syncDirectory(Path directory) {}

    @Override
    public Lock tryLock(Path file, boolean shared) {
        return undo -> {};
    }

    @Override
    public long usableBytes(Path directory) {
        return Integer.MAX_VALUE;
    }
}
