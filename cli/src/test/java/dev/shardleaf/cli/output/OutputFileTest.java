package dev.shardleaf.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.data.KeyValue;
import dev.shardleaf.cli.data.Layout;
import dev.shardleaf.cli.data.Layout.KeyType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OutputFileTest {
    private static final Layout LAYOUT = new Layout(List.of("id", "note"), true, 0, KeyType.TEXT);

    @TempDir
    Path dir;

    @Test
    void writesExactTextAsJsonLines() throws IOException {
        assertThat(write("out.JSONL", LAYOUT, false, "007", "=\"é\"\\\r\n\t\001\177\205\u2028"))
                .isEqualTo("{\"id\":\"007\",\"note\":\"=\\\"é\\\"\\\\\\r\\n\\t\\u0001\\u007f\\u0085\\u2028\"}\n");
    }

    @Test
    void writesCsvWithAHeaderOnlyIfTheInputHadOne() throws IOException {
        var numbered = new Layout(List.of("1", "2"), false, 1, KeyType.TEXT);

        assertThat(write("out.csv", LAYOUT, false, "1", "a,\"b\"")).isEqualTo("id,note\n1,\"a,\"\"b\"\"\"\n");
        assertThat(write("out.csv", numbered, false, "", "k")).isEqualTo(",k\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"=1+1", "+1", "-1+1", "-A1", "@SUM(A1)", "\tx", "  =1"})
    void keepsAFormulaAsTextUnlessRaw(String cell) throws IOException {
        var layout = new Layout(List.of(cell), true, 0, KeyType.TEXT);

        assertThat(write("out.csv", layout, false, cell)).isEqualTo(("'" + cell + "\n").repeat(2));
        assertThat(write("out.csv", layout, true, cell)).isEqualTo((cell + "\n").repeat(2));
    }

    @ParameterizedTest
    @ValueSource(strings = {"-5", "-0.25", "-.5", "-1.5e-3", "a=b", "1-1", "'s"})
    void leavesOtherCellsAlone(String cell) throws IOException {
        assertThat(write("out.csv", LAYOUT, false, "1", cell)).endsWith("\n1," + cell + "\n");
    }

    @Test
    void leavesTheOldFileWhenTheRowsStopComing() throws IOException {
        Path path = Files.writeString(dir.resolve("out.csv"), "old");
        OutputFile file = OutputFile.checked(path, null, LAYOUT, false);

        assertThatIllegalStateException()
                .isThrownBy(() -> file.write(sink -> {
                    sink.accept(row(LAYOUT, "1", "x".repeat(100_000)));
                    throw new IllegalStateException();
                }));
        assertThat(path).hasContent("old");
        assertThat(dir.toFile().list()).containsExactly("out.csv");
    }

    @Test
    void replacesTheFileBehindALinkAndKeepsItPrivate() throws IOException {
        var ownerOnly = PosixFilePermissions.fromString("rw-------");
        Path real = Files.createFile(dir.resolve("real.csv"), PosixFilePermissions.asFileAttribute(ownerOnly));
        Path link = Files.createSymbolicLink(dir.resolve("link.csv"), real);

        write("link.csv", LAYOUT, false, "1", "x");

        assertThat(link).isSymbolicLink();
        assertThat(real).hasContent("id,note\n1,x\n");
        assertThat(Files.getPosixFilePermissions(real)).isEqualTo(ownerOnly);
    }

    @Test
    void onlyTheOwnerCanReadTheFileOrItsDraft() throws IOException {
        Path old = Files.writeString(dir.resolve("old.csv"), "old");
        Files.setPosixFilePermissions(old, PosixFilePermissions.fromString("rw-r--r--"));
        write("old.csv", LAYOUT, false, "1", "x");

        TextFile.checked(dir.resolve("new.html"), "--out", null).write(out -> assertTwoPrivateFiles());
        assertTwoPrivateFiles();
    }

    private void assertTwoPrivateFiles() throws IOException {
        assertThat(dir.toFile().list()).hasSize(2);
        for (String name : dir.toFile().list()) {
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(dir.resolve(name))))
                    .isEqualTo("rw-------");
        }
    }

    @Test
    void refusesTheInputUnderAnyName() throws IOException {
        Path input = Files.writeString(dir.resolve("in.csv"), "id,note\n");

        assertRefused(Files.createSymbolicLink(dir.resolve("soft.csv"), input), input, LAYOUT, "the input file");
        assertRefused(Files.createLink(dir.resolve("hard.csv"), input), input, LAYOUT, "the input file");
    }

    @Test
    void refusesWhatCannotBeWritten() throws IOException {
        Path dangling = Files.createSymbolicLink(dir.resolve("dangling.csv"), dir.resolve("none"));

        assertRefused(dir, null, LAYOUT, "it is a directory");
        assertRefused(dangling, null, LAYOUT, "a link to nothing");
        assertRefused(dir.resolve("none/out.csv"), null, LAYOUT, "no such file or directory");
        assertRefused(dir.resolve("x".repeat(300)), null, LAYOUT, "too long");
        assertThat(dir.toFile().list()).containsExactly("dangling.csv");
    }

    private static void assertRefused(Path path, Path input, Layout layout, String message) {
        assertThatExceptionOfType(CommandException.class)
                .isThrownBy(() -> OutputFile.checked(path, input, layout, false))
                .withMessageContaining(message)
                .returns(2, CommandException::exitStatus);
    }

    private String write(String name, Layout layout, boolean raw, String... fields) throws IOException {
        Path path = dir.resolve(name);
        OutputFile.checked(path, null, layout, raw).write(sink -> sink.accept(row(layout, fields)));
        return Files.readString(path);
    }

    /** Takes at most one field besides the key. */
    private static KeyValue row(Layout layout, String... fields) {
        String value = fields.length == 1 ? "" : fields[1 - layout.keyIndex()];
        return new KeyValue(fields[layout.keyIndex()].getBytes(UTF_8), value.getBytes(UTF_8));
    }
}
