package dev.shardleaf.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;

/** Reads the records of one block after another. It undoes escapes in place, so a block can be parsed only once. */
abstract class Parser {
    final Fields fields = new Fields();

    byte[] bytes = {};
    int at;
    int end;
    long line;

    private final CharsetDecoder decoder = UTF_8.newDecoder();
    private final CharBuffer discarded = CharBuffer.allocate(4 << 10);
    private int firstBadByte;

    void start(Block block) {
        bytes = block.bytes;
        at = 0;
        end = block.length;
        line = block.firstLine;
        fields.begin(bytes, line);
        firstBadByte = findBadByte();
    }

    /** Reads the next record that is not empty into {@link #fields}, or returns false at the end of the block. */
    final boolean next() {
        while (at < end) {
            fields.begin(bytes, line);
            boolean filled = readRecord();
            checkEncoding();
            at = Scan.afterBreak(bytes, at, end);
            line++;
            if (filled) {
                return true;
            }
        }
        return false;
    }

    /** Reads up to the line break that ends a record, and returns whether the record holds anything. */
    abstract boolean readRecord();

    final boolean atLineEnd() {
        return at == end || Scan.isBreak(bytes[at]);
    }

    /** Describes a problem with the current record, unless a wrong encoding is the likelier cause. */
    final Fault fault(String problem) {
        checkEncoding();
        return new Fault(fields.line(), problem);
    }

    private void checkEncoding() {
        if (at > firstBadByte) {
            throw new Fault(
                    fields.line(),
                    "the text is not valid UTF-8, or not in the encoding that was named. Give --encoding, as in"
                            + " --encoding windows-1252, or save the file as UTF-8.");
        }
    }

    private int findBadByte() {
        ByteBuffer block = ByteBuffer.wrap(bytes, 0, end);
        CoderResult result;
        decoder.reset();
        do {
            result = decoder.decode(block, discarded.clear(), true);
        } while (result.isOverflow());
        return block.position();
    }
}
