package dev.shardleaf.internal.durable;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.durability.internal.disk.Disk;
import dev.shardleaf.durability.internal.disk.DiskException;
import dev.shardleaf.durability.internal.disk.DiskFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A file system in memory that knows what has been synced. A power cut keeps any subset of the unsynced writes, in
 * pieces, and of the unsynced changes to a directory. It can also fill up, and fail a sync or a read.
 */
public final class FakeDisk implements Disk {
    /** Hears of each operation that changes something, before it happens. */
    public interface Observer {
        void before(String operation, Path file);
    }

    /** A write or, without bytes, a truncation. */
    @SuppressWarnings("ArrayRecordComponent") // Changes are never compared.
    private record Change(int position, byte @Nullable [] bytes) {}

    /** Gives a name to a file, takes one away, or both at once. */
    private record Naming(
            @Nullable Path removed,
            @Nullable Path added,
            @Nullable Content content) {
        void applyTo(Map<Path, Content> names) {
            if (removed != null) {
                names.remove(removed);
            }
            if (added != null) {
                names.put(added, content);
            }
        }

        boolean isIn(Path directory) {
            return directory.equals(
                    Objects.requireNonNull(added != null ? added : removed).getParent());
        }
    }

    /** The arrays are never changed, so copies can share them. */
    private static final class Content {
        byte[] synced = {};
        byte[] current = {};
        final List<Change> unsynced = new ArrayList<>();
    }

    private final Set<Path> directories = new HashSet<>();
    private final Map<Path, Content> names = new TreeMap<>();
    private final Map<Path, Content> syncedNames = new TreeMap<>();
    private final List<Naming> unsyncedNames = new ArrayList<>();
    private final Set<Path> locked = new HashSet<>();
    private final Map<Path, Long> unreadableBytes = new HashMap<>();
    private int goodReadsLeft;

    public volatile Observer observer = (operation, file) -> {};
    volatile long capacity = Long.MAX_VALUE / 2;

    /** Free space that is reported and cannot be had, as under a quota. */
    volatile long phantomBytes;

    volatile boolean failsNextSync;
    volatile long writtenBytes;
    volatile int syncs;
    volatile int openFiles;

    /** Returns the disk as a new process would find it: nothing is lost yet, and nothing more is synced. */
    public synchronized FakeDisk afterProcessCrash() {
        Map<Content, Content> copies = new HashMap<>();
        Function<Content, Content> copy = content -> copies.computeIfAbsent(content, old -> {
            Content fresh = new Content();
            fresh.synced = old.synced;
            fresh.current = old.current;
            fresh.unsynced.addAll(old.unsynced);
            return fresh;
        });
        FakeDisk disk = new FakeDisk();
        disk.directories.addAll(directories);
        names.forEach((name, content) -> disk.names.put(name, copy.apply(content)));
        syncedNames.forEach((name, content) -> disk.syncedNames.put(name, copy.apply(content)));
        for (Naming naming : unsyncedNames) {
            Content content = naming.content() == null ? null : copy.apply(naming.content());
            disk.unsyncedNames.add(new Naming(naming.removed(), naming.added(), content));
        }
        return disk;
    }

    public synchronized FakeDisk afterPowerCut(SplittableRandom random) {
        double survival = List.of(0.0, 0.5, 0.9, 1.0).get(random.nextInt(4));
        Map<Path, Content> surviving = new TreeMap<>(syncedNames);
        unsyncedNames.stream().filter(naming -> random.nextBoolean()).forEach(naming -> naming.applyTo(surviving));
        FakeDisk disk = new FakeDisk();
        disk.directories.addAll(directories);
        surviving.forEach((name, content) -> disk.put(name, tear(content, survival, random)));
        return disk;
    }

    /** Returns the disk after a power cut that keeps nothing but what is synced. */
    synchronized FakeDisk synced() {
        FakeDisk disk = new FakeDisk();
        disk.directories.addAll(directories);
        syncedNames.forEach((name, content) -> disk.put(name, content.synced));
        return disk;
    }

    private static byte[] tear(Content content, double survival, SplittableRandom random) {
        byte[] bytes = content.synced;
        for (Change change : content.unsynced) {
            byte[] written = change.bytes();
            if (written == null) {
                bytes = random.nextDouble() < survival ? Arrays.copyOf(bytes, change.position()) : bytes;
                continue;
            }
            int oldLength = bytes.length;
            int length = oldLength;
            bytes = Arrays.copyOf(bytes, Math.max(oldLength, change.position() + written.length));
            for (int from = 0, to; from < written.length; from = to) {
                to = Math.min(written.length, from + 1 + random.nextInt(written.length));
                if (random.nextDouble() < survival) {
                    System.arraycopy(written, from, bytes, change.position() + from, to - from);
                    length = Math.max(length, change.position() + to);
                } else if (change.position() + from >= oldLength && random.nextInt(4) == 0) {
                    Arrays.fill(bytes, change.position() + from, change.position() + to, (byte) random.nextInt());
                    length = Math.max(length, change.position() + to);
                }
            }
            bytes = Arrays.copyOf(bytes, length);
        }
        return bytes;
    }

    /** Returns every file's bytes, which must not be changed. */
    public synchronized Map<Path, byte[]> files() {
        Map<Path, byte[]> files = new TreeMap<>();
        names.forEach((name, content) -> files.put(name, content.current));
        return files;
    }

    /** Sets a file, as synced. */
    synchronized void put(Path name, byte[] bytes) {
        Content content = new Content();
        content.synced = bytes;
        content.current = bytes;
        names.put(name, content);
        syncedNames.put(name, content);
    }

    /** Fails every read that covers this byte, as a bad sector does. */
    void makeUnreadable(Path name, long offset) {
        makeUnreadable(name, offset, 0);
    }

    /** The same, once so many of those reads have succeeded. */
    synchronized void makeUnreadable(Path name, long offset, int goodReads) {
        unreadableBytes.put(name, offset);
        goodReadsLeft = goodReads;
    }

    /** Sets the capacity so that this much is free. Under a quota, much more is reported. */
    public synchronized void leaveFree(long bytes, boolean quota) {
        capacity = usedBytes() + bytes;
        phantomBytes = quota ? 1 << 30 : 0;
    }

    /** Takes over the capacity and the quota of another disk. */
    public void limitLike(FakeDisk other) {
        capacity = other.capacity;
        phantomBytes = other.phantomBytes;
    }

    synchronized long usedBytes() {
        return names.values().stream()
                .mapToLong(content -> content.current.length)
                .sum();
    }

    @Override
    public synchronized @Nullable Map<String, Long> list(Path directory) {
        Map<String, Long> sizes = new TreeMap<>();
        names.forEach((name, content) -> {
            if (directory.equals(name.getParent())) {
                sizes.put(name.getFileName().toString(), (long) content.current.length);
            }
        });
        return directories.contains(directory) ? sizes : null;
    }

    @Override
    public synchronized void createDirectory(Path directory) {
        directories.add(directory);
    }

    @Override
    public DiskFile open(Path file, Access access) {
        if (access == Access.CREATE) {
            observer.before("create", file);
        }
        synchronized (this) {
            if (access == Access.CREATE && !names.containsKey(file)) {
                name(new Naming(null, file, new Content()));
            }
            Content content = names.get(file);
            if (content == null) {
                throw DiskException.other(file, "There is no " + file, new IOException());
            }
            if (access == Access.CREATE) {
                change(content, new Change(0, null));
            }
            openFiles = openFiles + 1;
            return new OpenFile(file, content);
        }
    }

    @Override
    public void rename(Path from, Path to) {
        observer.before("rename", to);
        synchronized (this) {
            name(new Naming(from, to, Objects.requireNonNull(names.get(from))));
        }
    }

    @Override
    public void delete(Path file) {
        observer.before("delete", file);
        name(new Naming(file, null, null));
    }

    @Override
    public void syncDirectory(Path directory) {
        observer.before("sync", directory);
        synchronized (this) {
            countSync(directory);
            unsyncedNames.stream()
                    .filter(naming -> naming.isIn(directory))
                    .forEach(naming -> naming.applyTo(syncedNames));
            unsyncedNames.removeIf(naming -> naming.isIn(directory));
        }
    }

    @Override
    public synchronized @Nullable Lock tryLock(Path file, boolean shared) {
        return locked.add(file) ? undo -> unlock(file) : null;
    }

    @Override
    public long usableBytes(Path directory) {
        return freeBytes() + phantomBytes;
    }

    private long freeBytes() {
        return Math.max(0, capacity - usedBytes());
    }

    private synchronized void unlock(Path file) {
        locked.remove(file);
    }

    private synchronized void name(Naming naming) {
        naming.applyTo(names);
        unsyncedNames.add(naming);
    }

    private synchronized void change(Content content, Change change) {
        content.current = applied(content.current, change);
        content.unsynced.add(change);
    }

    private static byte[] applied(byte[] bytes, Change change) {
        byte[] written = change.bytes();
        if (written == null) {
            return Arrays.copyOf(bytes, change.position());
        }
        byte[] result = Arrays.copyOf(bytes, Math.max(bytes.length, change.position() + written.length));
        System.arraycopy(written, 0, result, change.position(), written.length);
        return result;
    }

    private synchronized void countSync(Path file) {
        syncs = syncs + 1;
        if (failsNextSync) {
            failsNextSync = false;
            throw DiskException.other(file, "Could not sync " + file, new IOException("Input/output error"));
        }
    }

    private final class OpenFile implements DiskFile {
        private final Path path;
        private final Content content;
        private boolean closed;

        OpenFile(Path path, Content content) {
            this.path = path;
            this.content = content;
        }

        @Override
        public long size() {
            synchronized (FakeDisk.this) {
                return content.current.length;
            }
        }

        @Override
        public void read(long position, byte[] bytes, int offset, int length) {
            synchronized (FakeDisk.this) {
                long unreadable = unreadableBytes.getOrDefault(path, -1L);
                if (unreadable >= position && unreadable < position + length && goodReadsLeft-- <= 0) {
                    throw DiskException.other(path, "Could not read " + path, new IOException("Input/output error"));
                }
                System.arraycopy(content.current, (int) position, bytes, offset, length);
            }
        }

        @Override
        public void write(long position, byte[] bytes, int offset, int length) {
            observer.before("write", path);
            synchronized (FakeDisk.this) {
                assertThat(closed).isFalse();
                int fits = (int) Math.max(0, Math.min(length, size() + freeBytes() - position));
                if (fits > 0) {
                    change(content, new Change((int) position, Arrays.copyOfRange(bytes, offset, offset + fits)));
                    writtenBytes = writtenBytes + fits;
                }
                if (fits < length) {
                    throw DiskException.full(path, null);
                }
            }
        }

        @Override
        public void truncate(long size) {
            observer.before("truncate", path);
            change(content, new Change((int) size, null));
        }

        /** Covers the writes that came before the call. If it fails, those are forgotten, as Linux forgets them. */
        @Override
        public void sync() {
            List<Change> covered;
            synchronized (FakeDisk.this) {
                covered = List.copyOf(content.unsynced);
            }
            observer.before("sync", path);
            synchronized (FakeDisk.this) {
                content.unsynced.subList(0, covered.size()).clear();
                countSync(path);
                covered.forEach(change -> content.synced = applied(content.synced, change));
            }
        }

        @Override
        public void close() {
            synchronized (FakeDisk.this) {
                openFiles = openFiles - (closed ? 0 : 1);
                closed = true;
            }
        }
    }
}
