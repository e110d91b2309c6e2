package dev.shardleaf.durability.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Decodes the entries of a file's frames. It trusts none of their bytes. */
final class EntryReader {
    /** Receives a frame's entries, and throws {@link IllegalArgumentException} for one that is impossible. */
    interface Handler extends EntryHandler {
        /** Takes the bytes of rows, which have not been checked. */
        void rows(int table, int partition, long position, byte[] bytes, int offset, int length);
    }

    private static final int MAX_PARTITION = (1 << 16) - 1;

    private static final int MAX_TEXT_BYTES = 1 << 20;
    private static final int MAX_ROWS_BYTES = 32 << 20;
    private static final int MAX_LINEAGE_WORDS = 49;

    private final FileFrameReader frames;
    private final FileWindow file;
    private final Handler handler;
    private long next;
    private long nextLog;
    private @Nullable LogEnd closedAt;

    EntryReader(FileFrameReader frames, Handler handler) {
        this.frames = frames;
        this.file = frames.file;
        this.handler = handler;
    }

    /** Returns the log file that an END entry has named, or 0 if there has been none. */
    long nextLog() {
        return nextLog;
    }

    /** Returns what a CLOSED entry has said, if there has been one. */
    @Nullable
    LogEnd closedAt() {
        return closedAt;
    }

    /** Hands the entries of the reader's current frame to the handler. */
    void readFrame() {
        for (next = frames.body(); next < frames.end(); ) {
            long start = next;
            try {
                readEntry();
            } catch (IllegalArgumentException e) {
                throw file.damage(start, "an entry is malformed (" + e.getMessage() + ")");
            }
        }
    }

    private void readEntry() {
        if (nextLog != 0) {
            throw new IllegalArgumentException("it follows the file's last one");
        }
        int type = nextByte();
        switch (type) {
            case EntryType.ROWS -> readRows(table(), partition(), number());
            case EntryType.STATE -> handler.state(table(), partition(), StoredState.of(number()), number(), number());
            case EntryType.RESET -> handler.reset(table(), partition());
            case EntryType.RUN ->
                handler.run(table(), partition(), new StoredRun(size(), size(), size(), size(), number(0, 1) == 1));
            case EntryType.NEXT_ID -> handler.nextId(table(), partition(), number(0, Long.MAX_VALUE));
            case EntryType.TABLE -> readTable(table(), StoredState.of(number()), text());
            case EntryType.PROPERTIES -> handler.properties(table(), properties());
            case EntryType.DROP_TABLE -> handler.dropTable(table());
            case EntryType.SETTING -> handler.setting(text(), text());
            case EntryType.END -> nextLog = number(1, Folder.MAX_NUMBER);
            case EntryType.CLOSED -> readClosed();
            case EntryType.LINEAGE -> handler.lineage(table(), partition(), words());
            default -> throw new IllegalArgumentException("there is no type " + type);
        }
    }

    private void readClosed() {
        if (frames.id.kind() != FileId.Kind.MANIFEST) {
            throw new IllegalArgumentException("it belongs in a manifest");
        }
        closedAt = new LogEnd(number(1, Folder.MAX_NUMBER), size());
    }

    private void readRows(int table, int partition, long position) {
        int length = (int) number(0, MAX_ROWS_BYTES);
        int at = take(length);
        handler.rows(table, partition, position, file.bytes(), at, length);
    }

    private void readTable(int table, StoredState initialState, String name) {
        handler.table(table, name, properties(), initialState);
    }

    private Map<String, String> properties() {
        Map<String, String> properties = new LinkedHashMap<>();
        for (long count = size(); count > 0; count--) {
            properties.put(text(), text());
        }
        return properties;
    }

    private long[] words() {
        long[] words = new long[(int) number(0, MAX_LINEAGE_WORDS)];
        Arrays.setAll(words, unused -> number());
        return words;
    }

    private int table() {
        return (int) number(1, Integer.MAX_VALUE - 1);
    }

    private int partition() {
        return (int) number(0, MAX_PARTITION);
    }

    private long size() {
        return number(0, Folder.MAX_NUMBER);
    }

    private String text() {
        int length = (int) number(0, MAX_TEXT_BYTES);
        int at = take(length);
        return new String(file.bytes(), at, length, UTF_8);
    }

    private long number(long least, long greatest) {
        long number = number();
        if (number < least || number > greatest) {
            throw new IllegalArgumentException(Long.toUnsignedString(number) + " is out of range");
        }
        return number;
    }

    private long number() {
        long number = 0;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            int part = nextByte();
            number |= (part & 0x7FL) << shift;
            if (part < 0x80) {
                return number;
            }
        }
        throw new IllegalArgumentException("a number is too long");
    }

    private int nextByte() {
        int at = take(1);
        return file.bytes()[at] & 0xFF;
    }

    private int take(int count) {
        if (count > frames.end() - next) {
            throw new IllegalArgumentException("it runs past its frame");
        }
        next += count;
        return file.loadChecked(next - count, count);
    }
}
