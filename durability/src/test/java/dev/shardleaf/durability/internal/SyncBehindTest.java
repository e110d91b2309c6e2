package dev.shardleaf.durability.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.durability.internal.disk.DiskException;
import dev.shardleaf.durability.internal.disk.DiskFile;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class SyncBehindTest {
    private static final Path STORE = Path.of("/store");

    private final List<Thread> syncers = new CopyOnWriteArrayList<>();

    @Test
    void aLongRunIsSyncedOnAnotherThreadAndAtItsEnd() {
        RunWriter writer = writeLongRun(() -> {});

        writer.syncAndClose();

        assertThat(syncers).hasSize(2).endsWith(Thread.currentThread());
        assertThat(syncers.get(0).isAlive()).isFalse();
    }

    /** The system reports a failed write only once, so a later sync would seem to succeed. */
    @Test
    void aSyncThatFailedBehindTheWriterFailsTheRun() {
        RunWriter writer = writeLongRun(() -> {
            throw DiskException.other(STORE, "Planted.", new IOException());
        });

        assertThatThrownBy(writer::syncAndClose).hasMessageContaining("Planted.");
        assertThat(syncers).hasSize(1);
    }

    private RunWriter writeLongRun(Runnable onSync) {
        ByteDisk disk = new ByteDisk() {
            @Override
            public DiskFile open(Path path, Access access) {
                DiskFile file = super.open(path, access);
                return (DiskFile) Proxy.newProxyInstance(
                        getClass().getClassLoader(), new Class<?>[] {DiskFile.class}, (proxy, method, arguments) -> {
                            if (method.getName().equals("sync")) {
                                syncers.add(Thread.currentThread());
                                onSync.run();
                            }
                            return method.invoke(file, arguments);
                        });
            }
        };
        RunWriter writer = new RunWriter(new Folder(disk, STORE, 1), 1);
        writer.add(new RowBuffer().put(new byte[1], new byte[9 << 20]), 0, 1);
        return writer;
    }
}
