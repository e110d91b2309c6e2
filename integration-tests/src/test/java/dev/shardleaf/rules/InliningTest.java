package dev.shardleaf.rules;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** These methods divide the write path for the JIT compiler, as the package dev.shardleaf.internal.write explains. */
class InliningTest {
    /** HotSpot's {@code FreqInlineSize}. */
    private static final int MOST_INLINED_BYTES = 325;

    private static final Pattern INSTRUCTION = Pattern.compile("(?m)^ +(\\d+): [a-z]");

    @ParameterizedTest
    @CsvSource({
        "internal.write.PartitionWriter, pinAndWrite",
        "internal.write.PartitionWriter, tryToSet",
        "freelist.internal.RowWriter, placeRecords",
        "freelist.internal.PageFiller, fill",
        "btree.internal.TreeWriter, updateReserved",
        "btree.internal.TreeWriter, rebuild",
        "hashindex.internal.BulkMerge, pass"
    })
    void isTooLongToInline(String type, String method) {
        var listing = new StringWriter();
        var out = new PrintWriter(listing);
        String file = String.valueOf(getClass().getResource("/dev/shardleaf/" + type.replace('.', '/') + ".class"));
        ToolProvider.findFirst("javap").orElseThrow().run(out, out, "-p", "-c", file);
        int lastOffset = listing.toString()
                .lines()
                .dropWhile(line -> !line.contains(" " + method + "(") || line.startsWith("   "))
                .takeWhile(line -> !line.isEmpty())
                .flatMap(line -> INSTRUCTION.matcher(line).results())
                .mapToInt(offset -> Integer.parseInt(offset.group(1)))
                .max()
                .orElseThrow();

        assertTrue(lastOffset > MOST_INLINED_BYTES, method + " has only about " + lastOffset + " bytes of code.");
    }
}
