package dev.shardleaf.cli.directory;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardleaf.Codecs;
import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.console.Text;
import java.util.HexFormat;
import java.util.UUID;
import java.util.stream.Stream;

/** How the bytes of a key or a value are written as text, and read from it. */
enum Notation {
    LONG("a whole number"),
    INT("a whole number of 32 bits"),
    STRING("text"),
    UUID("a UUID"),
    HEX("its bytes in hexadecimal, such as 00ff");

    private final String description;

    Notation(String description) {
        this.description = description;
    }

    /** Returns the notation of the built-in codec with this name, or else hexadecimal. */
    static Notation of(String codecName) {
        return Stream.of(values())
                .filter(notation -> notation.name().equals(codecName))
                .findAny()
                .orElse(HEX);
    }

    byte[] parse(String key) {
        try {
            return switch (this) {
                case LONG -> Codecs.LONG.toBytes(Long.valueOf(key));
                case INT -> Codecs.INT.toBytes(Integer.valueOf(key));
                case STRING -> key.getBytes(UTF_8);
                case UUID -> Codecs.UUID.toBytes(java.util.UUID.fromString(key));
                case HEX -> HexFormat.of().parseHex(key);
            };
        } catch (IllegalArgumentException e) {
            throw CommandException.badInput(
                    "%s cannot be a key of this table. Give %s.".formatted(Text.quote(key), description));
        }
    }

    /** Returns the text in UTF-8. */
    byte[] format(byte[] bytes) {
        try {
            Object text = switch (this) {
                case LONG -> Codecs.LONG.decode(bytes, 0, bytes.length);
                case INT -> Codecs.INT.decode(bytes, 0, bytes.length);
                case STRING -> Codecs.STRING.decode(bytes, 0, bytes.length);
                case UUID -> Codecs.UUID.decode(bytes, 0, bytes.length);
                case HEX -> HexFormat.of().formatHex(bytes);
            };
            return text.toString().getBytes(UTF_8);
        } catch (IllegalArgumentException e) {
            throw CommandException.failed("A row was written with another codec than its table's. " + e.getMessage());
        }
    }
}
