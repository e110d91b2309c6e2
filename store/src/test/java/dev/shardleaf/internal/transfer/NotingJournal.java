package dev.shardleaf.internal.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardleaf.DiskFullException;
import dev.shardleaf.PartitionState;
import dev.shardleaf.core.internal.row.RowList;
import dev.shardleaf.internal.definition.TableDefinition;
import dev.shardleaf.internal.journal.Journal;
import dev.shardleaf.internal.journal.PartitionJournal;
import dev.shardleaf.internal.journal.TableJournal;
import java.util.ArrayList;
import java.util.List;

/** Notes what a store records, in words, and can play a full disk. */
final class NotingJournal implements Journal, TableJournal, PartitionJournal {
    boolean full;
    boolean copyFailed;
    long reservedBytes;

    private final List<String> notes = new ArrayList<>();

    /** A put is {@code key=value}, and a removal its key. */
    static List<String> inWords(RowList rows) {
        var words = new ArrayList<String>();
        for (int row = 0; row < rows.size(); row++) {
            String key = new String(rows.key(row), UTF_8);
            words.add(rows.isRemoval(row) ? key : key + "=" + new String(rows.value(row), UTF_8));
        }
        return words;
    }

    /** Returns what an action has the journal do. */
    List<String> during(Runnable action) {
        notes.clear();
        action.run();
        return List.copyOf(notes);
    }

    @Override
    public TableJournal create(TableDefinition definition, PartitionState initialState, TableJournal replaced) {
        return this;
    }

    @Override
    public PartitionJournal partition(int number) {
        return this;
    }

    @Override
    public void admit(int partitions) {
        if (full) {
            throw new DiskFullException("Planted.", null);
        }
    }

    @Override
    public void pace() {
        notes.add("pace");
    }

    @Override
    public void reserve(long bytes, boolean onlyRemovals) {
        pace();
        reserveAtOnce(bytes, onlyRemovals);
    }

    @Override
    public void reserveAtOnce(long bytes, boolean onlyRemovals) {
        admit(0);
        reservedBytes += bytes;
    }

    @Override
    public void unreserve(long bytes) {
        reservedBytes -= bytes;
    }

    @Override
    public void commit(int runs, long lineageBytes, Runnable action) {
        notes.add("commit of " + runs);
        action.run();
    }

    @Override
    public void changed(RowList rows, long position) {
        notes.add(String.join(" ", inWords(rows)) + " at " + position);
    }

    @Override
    public void cleared(long position) {
        notes.add("cleared at " + position);
    }

    @Override
    public void reached(long position) {
        notes.add("reached " + position);
    }

    @Override
    public void became(PartitionState state, long position, long sealedFor) {
        notes.add(state + " at " + position);
    }

    @Override
    public void beginCopy() {
        notes.add("begin copy");
    }

    @Override
    public void abandonCopy() {
        notes.add("abandon copy");
    }

    @Override
    public void checkCopy() {
        if (copyFailed) {
            throw new DiskFullException("Planted.", null);
        }
    }

    @Override
    public int syncCopy() {
        notes.add("sync copy");
        return 1;
    }

    @Override
    public void completeCopy(PartitionState state, long position, long rows) {
        notes.add("copy of " + rows + " is " + state + " at " + position);
    }
}
