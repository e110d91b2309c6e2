package dev.shardleaf.btree.internal;

import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.row.Bytes;
import dev.shardleaf.core.internal.row.RowList;
import java.util.Arrays;

/**
 * Sorted entries with their whole keys, on the heap: the content of one level's nodes while they are rebuilt.
 *
 * <p>Above the leaves there is an entry for each child, with the least key that the child covers. The first entry of
 * an inner node gives its key to the level above, and so stores none.
 */
final class NodeEntries {
    /** An uneven cut must shorten the separator by so much, which random keys seldom let it. */
    private static final int NATURAL_CUT_BYTES = 5;

    private byte[] keys = new byte[0];
    private int[] offsets = new int[1];
    private long[] values = new long[0];
    private int size;
    private int longestKey;
    private int level;
    private int pageBytes;
    private int maxKeys;

    void reset(Tree tree, int level) {
        this.pageBytes = tree.pageBytes;
        this.maxKeys = tree.maxKeysPerNode;
        this.level = level;
        this.size = 0;
        this.longestKey = 0;
    }

    int size() {
        return size;
    }

    int level() {
        return level;
    }

    long value(int index) {
        return values[index];
    }

    void add(byte[] key, int offset, int length, long value) {
        makeRoom(1, length);
        Bytes.copyKey(key, offset, length, keys, offsets[size]);
        commit(length, value);
    }

    /** Adds the keys of a range of rows, with the values from {@code firstValue} on. */
    void addKeys(RowList rows, int from, int to, long[] newValues, int firstValue) {
        makeRoom(to - from, (to - from) * NodePage.HEAD_BYTES);
        System.arraycopy(newValues, firstValue, values, size, to - from);
        int end = offsets[size];
        int longest = longestKey;
        for (int row = from, index = size + 1; row < to; row++, index++) {
            int length = rows.keyLength(row);
            if (length > NodePage.HEAD_BYTES) {
                makeKeyRoom(end + length + (to - row) * NodePage.HEAD_BYTES);
            }
            Bytes.copyKey(rows.array(), rows.keyOffset(row), length, keys, end);
            end += length;
            offsets[index] = end;
            longest = Math.max(longest, length);
        }
        longestKey = longest;
        size += to - from;
    }

    /** Adds an entry of another list. */
    void add(NodeEntries source, int index) {
        add(source.keys, source.offsets[index], source.keyLength(index), source.values[index]);
    }

    /** Adds the key at a node's slot, with a value of the caller's choice. */
    void addKeyOf(long page, int slot, long value) {
        makeRoom(1, Index.maxKeyBytes(pageBytes));
        commit(NodePage.copyKey(page, slot, pageBytes, keys, offsets[size]), value);
    }

    void addSlots(long page, int fromSlot, int toSlot) {
        for (int slot = fromSlot; slot < toSlot; slot++) {
            addKeyOf(page, slot, NodePage.value(page, slot));
        }
    }

    /** Adds the leftmost child of a level, whose key is never stored. */
    void addFirstChild(int childId) {
        add(keys, 0, 0, childId);
    }

    /** Adds the entry that leads to a node whose first entry is {@code children}'s at {@code index}. */
    void addSeparator(NodeEntries children, int index, long child) {
        int length = children.keyLength(index);
        if (children.level == 0) { // Any key between two leaves will do, so take the shortest.
            length = index == 0 ? 0 : Math.min(length, children.sharedLength(index - 1, index) + 1);
        }
        add(children.keys, children.offsets[index], length, child);
    }

    /** Like {@link #addSeparator}, with the least key that can part two leaves, so that the right one covers the gap. */
    void addLeastSeparator(NodeEntries leaves, int index, long child) {
        int length = leaves.keyLength(index - 1);
        if (length == Index.maxKeyBytes(pageBytes)) {
            addSeparator(leaves, index, child);
            return;
        }
        makeRoom(1, length + 1);
        System.arraycopy(leaves.keys, leaves.offsets[index - 1], keys, offsets[size], length);
        keys[offsets[size] + length] = 0;
        commit(length + 1, child);
    }

    /** Like {@link #addSeparator}, with the greatest key that can part two leaves, so that the left one covers the gap. */
    void addGreatestSeparator(NodeEntries leaves, int index, long child) {
        add(leaves.keys, leaves.offsets[index], leaves.keyLength(index), child);
    }

    void dropFirst(int count) {
        int droppedBytes = offsets[count];
        System.arraycopy(keys, droppedBytes, keys, 0, offsets[size] - droppedBytes);
        size -= count;
        System.arraycopy(values, count, values, 0, size);
        for (int i = 0; i <= size; i++) {
            offsets[i] = offsets[i + count] - droppedBytes;
        }
    }

    /** Returns whether an entry can take the place of a node's, with no rewrite of the node. */
    boolean canReplace(long page, int index) {
        int suffixLength = keyLength(index) - NodePage.prefixLength(page, pageBytes);
        return NodeSearch.hasPrefix(page, pageBytes, keys, offsets[index], keyLength(index))
                && NodePage.entryBytes(suffixLength) <= NodePage.gapBytes(page, pageBytes) + NodePage.ENTRY_BYTES;
    }

    void replace(long page, int slot, int index) {
        int skip = NodePage.prefixLength(page, pageBytes);
        NodePage.remove(page, pageBytes, slot, slot + 1);
        NodePage.insert(page, pageBytes, slot, keys, offsets[index] + skip, keyLength(index) - skip, values[index]);
    }

    boolean fitOneNode() {
        return endOfFullNode(0) == size;
    }

    /** Returns the end of the longest range from {@code from} that fits a node. Any shorter range fits too. */
    int endOfFullNode(int from) {
        int first = firstStored(from);
        int low = Math.min(first + 1, size); // One key always fits.
        int high = Math.min(first + maxKeys, size);
        for (int end = high; low < high; end = (low + high + 1) >>> 1) {
            if (fits(first, end)) {
                low = end;
            } else {
                high = end - 1;
            }
        }
        return low;
    }

    /** Returns the start of the longest range before {@code to} that fits a node. */
    int startOfFullNode(int to) {
        int unstored = firstStored(0);
        int low = Math.max(0, to - unstored - maxKeys);
        int high = Math.max(0, to - unstored - 1);
        for (int start = low; low < high; start = (low + high) >>> 1) {
            if (fits(firstStored(start), to)) {
                high = start;
            } else {
                low = start + 1;
            }
        }
        return low;
    }

    /**
     * Returns a cut near an even one that leaves two nodes. If the keys change a long prefix there, as between two folders, it is at that change: both
     * nodes then have longer prefixes, fewer heads that tie, and a shorter separator.
     */
    int naturalCutNear(int even) {
        int low = Math.max(1 + level, even - size / 4);
        int high = Math.min(size - 1 - level, even + size / 4);
        if (low > even || high < even) {
            return even;
        }
        int least = sharedLength(low - 1, high);
        if (least + NATURAL_CUT_BYTES > sharedLength(even - 1, even)) {
            return even;
        }
        int cut = even;
        for (int step = 1; cut < low || cut > high || sharedLength(cut - 1, cut) > least; step++) {
            cut += step % 2 == 0 ? -step : step;
        }
        return cut <= endOfFullNode(0) && endOfFullNode(cut) == size ? cut : even;
    }

    /** Makes a page that is locked, or out of sight, the node of these entries, which fit it. */
    void write(long page, int from, int to) {
        int first = firstStored(from);
        int prefixLength = first < to ? sharedLength(first, to - 1) : 0;
        NodePage.format(page, pageBytes, level, keys, offsets[first], prefixLength);
        if (level > 0) {
            NodePage.setFirstChild(page, (int) values[from]);
        }
        for (int i = first; i < to; i++) {
            NodePage.setEntry(page, i - first, keys, offsets[i] + prefixLength, keyLength(i) - prefixLength, values[i]);
        }
        NodePage.seal(page, to - first);
    }

    private int firstStored(int from) {
        return level == 0 ? from : from + 1;
    }

    private boolean fits(int first, int end) {
        int prefixLength = sharedLength(first, end - 1);
        return NodePage.prefixBytes(prefixLength) + entryBytes(first, end, prefixLength)
                <= NodePage.capacityBytes(pageBytes);
    }

    private int entryBytes(int first, int end, int prefixLength) {
        if (longestKey - prefixLength <= NodePage.HEAD_BYTES) {
            return (end - first) * NodePage.ENTRY_BYTES;
        }
        int bytes = 0;
        for (int i = first; i < end; i++) {
            bytes += NodePage.entryBytes(keyLength(i) - prefixLength);
        }
        return bytes;
    }

    private int keyLength(int index) {
        return offsets[index + 1] - offsets[index];
    }

    private int sharedLength(int a, int b) {
        int limit = Math.min(keyLength(a), keyLength(b));
        int shared = 0;
        for (; shared < limit; shared += Long.BYTES) { // The array has a word to spare after its last key.
            long difference = Bytes.getLongBigEndian(keys, offsets[a] + shared)
                    ^ Bytes.getLongBigEndian(keys, offsets[b] + shared);
            if (difference != 0) {
                return Math.min(limit, shared + Long.numberOfLeadingZeros(difference) / Byte.SIZE);
            }
        }
        return limit;
    }

    private void makeRoom(int entries, int keyBytes) {
        makeKeyRoom(offsets[size] + keyBytes);
        if (size + entries > values.length) {
            int capacity = 2 * size + entries + 64;
            offsets = Arrays.copyOf(offsets, capacity + 1);
            values = Arrays.copyOf(values, capacity);
        }
    }

    private void makeKeyRoom(int totalBytes) {
        if (totalBytes + NodePage.HEAD_BYTES > keys.length) {
            keys = Arrays.copyOf(keys, 2 * (totalBytes + NodePage.HEAD_BYTES));
        }
    }

    private void commit(int keyLength, long value) {
        longestKey = Math.max(longestKey, keyLength);
        values[size] = value;
        offsets[size + 1] = offsets[size] + keyLength;
        size++;
    }
}
