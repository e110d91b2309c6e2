package dev.shardleaf.rebalance.recorded;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;

/** What two sides said, as lines of a step's name, the speaker and the bytes in hexadecimal. */
record Recording(List<Turn> turns) {
    enum Speaker {
        SUPPLIER,
        DEMANDER
    }

    record Turn(String step, Speaker speaker, String hex) {
        byte[] bytes() {
            return HexFormat.of().parseHex(hex);
        }
    }

    static Recording read(String resource) throws IOException {
        try (InputStream in = Recording.class.getResourceAsStream(resource)) {
            return new Recording(new String(in.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.startsWith("#"))
                    .map(line -> line.split(" ", -1))
                    .map(words -> new Turn(words[0], Speaker.valueOf(words[1]), words[2]))
                    .toList());
        }
    }

    void write(Path file) throws IOException {
        Files.write(
                file,
                turns.stream()
                        .map(turn -> turn.step + " " + turn.speaker + " " + turn.hex)
                        .toList());
    }

    List<Turn> of(String step) {
        return turns.stream().filter(turn -> turn.step.equals(step)).toList();
    }

    byte[] allSaidBy(Speaker speaker) {
        return HexFormat.of()
                .parseHex(turns.stream()
                        .filter(turn -> turn.speaker == speaker)
                        .map(Turn::hex)
                        .collect(Collectors.joining()));
    }
}
