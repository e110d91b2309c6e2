package dev.shardleaf.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardleaf.cli.console.Text;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Reads JSON Lines: an object on each line, whose members are the columns. A string's field is its text, a null or a
 * missing member's is empty, and any other value's is the JSON as it was written.
 */
final class JsonParser extends JsonText {
    private final boolean takesNewColumns;
    private final List<byte[]> names = new ArrayList<>();
    private final Map<ByteBuffer, Integer> columnsByName = new HashMap<>();
    private final BitSet seen = new BitSet();

    /** Lets a name be looked up where it lies. */
    private ByteBuffer lookup = ByteBuffer.allocate(0);

    JsonParser(List<String> columns, boolean takesNewColumns) {
        this.takesNewColumns = takesNewColumns;
        columns.forEach(name -> addColumn(name.getBytes(UTF_8)));
    }

    List<String> columns() {
        return names.stream().map(name -> new String(name, UTF_8)).toList();
    }

    /** Lets go of the last block, or each thread would keep the largest that it has met. */
    @Override
    void start(Block block) {
        super.start(block);
        lookup = ByteBuffer.wrap(bytes);
    }

    @Override
    boolean readRecord() {
        if (!take('{')) {
            if (atLineEnd()) {
                return false;
            }
            throw fault(
                    peek() == '['
                            ? "this is a JSON array. Write each object on a line of its own, as jq -c '.[]' does."
                            : "this is not a JSON object. Remove the line, or give --skip-lines if it is above the rows.");
        }
        seen.clear();
        while (fields.count() < names.size()) {
            fields.add(0, 0);
        }
        if (!take('}')) {
            readMembers();
        }
        peek();
        if (!atLineEnd()) {
            throw unexpected("a line break");
        }
        return true;
    }

    private void readMembers() {
        int column = -1;
        do {
            column = readName(column + 1);
            expect(':');
            readValue(column);
        } while (take(','));
        expect('}');
    }

    /** Objects mostly list their members in the same order, so the likely column is tried first. */
    private int readName(int likely) {
        expect('"');
        int from = at;
        int to = readString(true);
        boolean isLikely =
                likely < names.size() && Arrays.equals(bytes, from, to, names.get(likely), 0, names.get(likely).length);
        int column = isLikely ? likely : find(from, to);
        if (seen.get(column)) {
            throw fault("the object has %s twice. Remove one of them.".formatted(quote(from, to)));
        }
        seen.set(column);
        return column;
    }

    private void readValue(int column) {
        if (take('"')) {
            int from = at;
            fields.set(column, from, readString(true));
        } else if (!takeWord("null")) {
            int from = at;
            skipValue(1);
            fields.set(column, from, at);
        }
    }

    private int find(int from, int to) {
        Integer column = columnsByName.get(lookup.limit(to).position(from));
        if (column != null) {
            return column;
        }
        if (!takesNewColumns) {
            throw fault(("the member %s is not one of the columns, which the first lines or the table settled. Name"
                            + " them all with --columns, when the table is first loaded.")
                    .formatted(quote(from, to)));
        }
        fields.add(0, 0);
        return addColumn(Arrays.copyOfRange(bytes, from, to));
    }

    private int addColumn(byte[] name) {
        columnsByName.put(ByteBuffer.wrap(name), names.size());
        names.add(name);
        return names.size() - 1;
    }

    private String quote(int from, int to) {
        return Text.quote(new String(bytes, from, to - from, UTF_8));
    }
}
