package dev.shardleaf.durability.internal.disk;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LocalLockTest {
    @ParameterizedTest(name = "existed: {0}, made anew: {1}")
    @CsvSource({"true,false", "true,true", "false,false", "false,true"})
    void aFileThatIsDeletedBetweenOpeningAndLockingIsRefused(boolean existed, boolean madeAnew, @TempDir Path directory)
            throws IOException {
        Path file = directory.resolve("lock");
        if (existed) {
            Files.createFile(file);
        }
        var late = new LocalLock(file, false);
        Files.delete(file);
        if (madeAnew) {
            Files.createFile(file);
        }
        assertThat(late.tryTake()).isFalse();

        Objects.requireNonNull(LocalLock.tryAcquire(file, false)).release(true);
        assertThat(Files.exists(file)).isEqualTo(madeAnew);
    }
}
