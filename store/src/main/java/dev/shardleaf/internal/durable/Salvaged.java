package dev.shardleaf.internal.durable;

import dev.shardleaf.SalvageReport;
import dev.shardleaf.durability.internal.Salvage;
import dev.shardleaf.durability.internal.disk.Disk;
import dev.shardleaf.durability.internal.disk.DiskException;
import dev.shardleaf.durability.internal.disk.LocalDisk;
import java.nio.file.Path;
import java.util.List;

/** The figures behind a {@link SalvageReport}. */
public record Salvaged(long rows, List<String> losses) implements SalvageReport {
    /** Copies what is readable in one directory to another. */
    public static SalvageReport run(Path from, Path to) {
        return run(new LocalDisk(), DirectorySettings.checkLocal(from), DirectorySettings.checkLocal(to));
    }

    static SalvageReport run(Disk disk, Path from, Path to) {
        try {
            Salvage salvage = Salvage.run(disk, from, to);
            return new Salvaged(salvage.rows(), salvage.losses());
        } catch (DiskException e) {
            throw Conversions.failure(e);
        }
    }
}
