package dev.shardleaf.bench.fileload;

import dev.shardleaf.bench.harness.Keys;
import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;

/** The kinds of file: one key on each line, and no header. */
enum KeyFile {
    /** What {@code seq} prints. */
    INTEGERS("INT64"),
    /** {@code user-} and 16 random hex digits. */
    STRINGS("STRING");

    final String kuzuType;

    KeyFile(String kuzuType) {
        this.kuzuType = kuzuType;
    }

    /** Returns the key of this number, from 1. */
    String key(long number) {
        return this == INTEGERS
                ? Long.toString(number)
                : "user-" + HexFormat.of().toHexDigits(Keys.at(number));
    }

    Path write(Path file, long firstNumber, int count) throws IOException {
        try (BufferedWriter out = Files.newBufferedWriter(file)) {
            for (int i = 0; i < count; i++) {
                out.append(key(firstNumber + i)).append('\n');
            }
        }
        return file;
    }
}
