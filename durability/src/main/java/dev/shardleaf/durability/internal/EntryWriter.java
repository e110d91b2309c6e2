package dev.shardleaf.durability.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardleaf.core.internal.row.RowList;
import java.util.Map;

/** A frame of entries. */
final class EntryWriter extends FrameBuffer implements EntryHandler {
    /** A reader holds one entry at a time, so rows are cut into entries of about this size. */
    private static final int ROWS_BYTES = 128 << 10;

    private static final int MAX_FIELDS_BYTES = 1 + 4 * MAX_NUMBER_BYTES;

    /** Appends puts and removals, of {@code rowBytes} in all, which bring a partition to this position. */
    void rows(int table, int partition, long position, RowList rows, long rowBytes) {
        reserve(rowBytes + (rowBytes / ROWS_BYTES + 1) * MAX_FIELDS_BYTES);
        for (int from = 0, to; from < rows.size(); from = to) {
            int bytes = 0;
            for (to = from; to < rows.size() && bytes < ROWS_BYTES; to++) {
                bytes += rows.rowBytes(to);
            }
            start(EntryType.ROWS, table, partition);
            putNumber(position);
            putNumber(bytes);
            for (int row = from; row < to; row++) {
                putBytes(rows.array(), rows.rowOffset(row), rows.rowBytes(row));
            }
        }
    }

    @Override
    public void setting(String name, String value) {
        putByte(EntryType.SETTING);
        putText(name);
        putText(value);
    }

    @Override
    public void table(int table, String name, Map<String, String> properties, StoredState initialState) {
        start(EntryType.TABLE, table, initialState.code);
        putText(name);
        putProperties(properties);
    }

    @Override
    public void properties(int table, Map<String, String> properties) {
        putByte(EntryType.PROPERTIES);
        putNumber(table);
        putProperties(properties);
    }

    private void putProperties(Map<String, String> properties) {
        putNumber(properties.size());
        properties.forEach((property, value) -> {
            putText(property);
            putText(value);
        });
    }

    @Override
    public void dropTable(int table) {
        putByte(EntryType.DROP_TABLE);
        putNumber(table);
    }

    @Override
    public void state(int table, int partition, StoredState state, long position, long sealedFor) {
        start(EntryType.STATE, table, partition);
        putNumber(state.code);
        putNumber(position);
        putNumber(sealedFor);
    }

    @Override
    public void reset(int table, int partition) {
        start(EntryType.RESET, table, partition);
    }

    @Override
    public void run(int table, int partition, StoredRun run) {
        start(EntryType.RUN, table, partition);
        putNumber(run.file());
        putNumber(run.offset());
        putNumber(run.bytes());
        putNumber(run.rows());
        putNumber(run.distinct() ? 1 : 0);
    }

    @Override
    public void nextId(int table, int partition, long nextId) {
        start(EntryType.NEXT_ID, table, partition);
        putNumber(nextId);
    }

    @Override
    public void lineage(int table, int partition, long[] words) {
        start(EntryType.LINEAGE, table, partition);
        putNumber(words.length);
        for (long word : words) {
            putNumber(word);
        }
    }

    void closed(LogEnd end) {
        putByte(EntryType.CLOSED);
        putNumber(end.file());
        putNumber(end.bytes());
    }

    void end(long nextLog) {
        putByte(EntryType.END);
        putNumber(nextLog);
    }

    private void start(int type, int first, int second) {
        putByte(type);
        putNumber(first);
        putNumber(second);
    }

    private void putText(String text) {
        byte[] utf8 = text.getBytes(UTF_8);
        putNumber(utf8.length);
        putBytes(utf8, 0, utf8.length);
    }
}
