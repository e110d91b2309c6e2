package dev.shardleaf.btree.internal;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;

import dev.shardleaf.core.internal.index.Index;
import dev.shardleaf.core.internal.page.PageHeader;
import dev.shardleaf.core.internal.row.Bytes;
import dev.shardleaf.core.internal.row.Hashing;

/**
 * The layout of a node, leaf or inner.
 *
 * <pre>
 * 0        25      26      28       30           32           36            40            48      92    96
 * | header | level | count | prefix | heap start | tail bytes | first child | prefix head | hints |     |
 *                            length
 * 96                                                      heap start                     page end
 * | head | value, ref | head | value, ref | ... gap ...   | tail | tail | ... | prefix tail |
 * </pre>
 *
 * The prefix that all keys share is stored once. Of the rest of a key, its suffix, the first eight bytes are the head,
 * stored so that signed order is key order. A suffix that fits its head has its length as the 16-bit ref, and needs
 * nothing more. Otherwise the ref is the offset of a tail: the suffix's length, then its bytes from the eighth on. The last byte of such a
 * head is a fingerprint of the tail, which tells keys apart that begin alike, such as the events of one user. Only the other seven are then in order.
 *
 * <p>The 48-bit value is a link in a leaf (level 0). In an inner node its low 32 bits are the child with the keys from this entry's
 * on, and the first child has those before. The high 16 say about how many entries that child has.
 *
 * <p>The 11 hints cut the entries into twelfths: each is the high half of the head at a cut. They are renewed after every 12 inserts or removals.
 * They and a child's count only tell {@link NodeSearch} where to look first, and are safe at any value.
 *
 * <p>A leaf has no first child. It keeps notes for writers there, which are as safe: see {@link Trend} for the
 * streak and {@link Packer} for the passes.
 *
 * <pre>
 * 34                 35                      36            38          40
 * | streak direction | passes at last insert | streak from | streak to |
 * </pre>
 */
final class NodePage {
    private static final int LEVEL = PageHeader.BYTES;
    private static final int COUNT = LEVEL + 1;
    private static final int PREFIX_LENGTH = COUNT + Short.BYTES;
    private static final int HEAP_START = PREFIX_LENGTH + Short.BYTES;
    private static final int TAIL_BYTES = HEAP_START + Short.BYTES;
    private static final int STREAK_DIRECTION = TAIL_BYTES + Short.BYTES;
    private static final int PASSES_AT_LAST_INSERT = STREAK_DIRECTION + 1;
    private static final int FIRST_CHILD = PASSES_AT_LAST_INSERT + 1;
    private static final int STREAK_FROM = FIRST_CHILD;
    private static final int STREAK_TO = STREAK_FROM + Short.BYTES;
    private static final int PREFIX_HEAD = FIRST_CHILD + Integer.BYTES;
    private static final int HINTS = PREFIX_HEAD + Long.BYTES;

    static final int HINT_PARTS = 12;

    private static final int ENTRIES = HINTS + HINT_PARTS * Integer.BYTES; // No entry straddles two cache lines.

    static final int HEAD_BYTES = Long.BYTES;
    static final int ENTRY_BYTES = HEAD_BYTES + Long.BYTES;

    /** The bytes of a suffix that come before its tail. */
    static final int BEFORE_TAIL = HEAD_BYTES - 1;

    private static final long FINGERPRINT = 0xFF;
    private static final int REF_MASK = 0xFFFF;

    private NodePage() {}

    /** Returns the bytes that a node has for its prefix and entries. */
    static int capacityBytes(int pageBytes) {
        return pageBytes - ENTRIES;
    }

    static int prefixBytes(int prefixLength) {
        return Math.max(0, prefixLength - HEAD_BYTES);
    }

    static int entryBytes(int suffixLength) {
        return ENTRY_BYTES + tailBytes(suffixLength);
    }

    private static int tailBytes(int suffixLength) {
        return suffixLength <= HEAD_BYTES ? 0 : Short.BYTES + suffixLength - BEFORE_TAIL;
    }

    static long headOf(byte[] key, int offset, int length) {
        return Bytes.head(key, offset, length) + Long.MIN_VALUE;
    }

    /** Returns the head that an entry with this suffix has, with its fingerprint. */
    static long storedHeadOf(byte[] key, int offset, int length) {
        long head = headOf(key, offset, length);
        return length <= HEAD_BYTES
                ? head
                : (head & ~FINGERPRINT)
                        | (Hashing.hash(key, offset + BEFORE_TAIL, length - BEFORE_TAIL, 0) & FINGERPRINT);
    }

    /** Returns the bits in which a node's heads ascend: all, unless any may be a fingerprint. */
    static long orderedBits(long page, int prefixLength) {
        return MEMORY.getUnsignedShort(page, TAIL_BYTES) == prefixBytes(prefixLength) ? -1L : ~FINGERPRINT;
    }

    static int level(long page) {
        return MEMORY.getUnsignedByte(page, LEVEL);
    }

    static boolean isLeaf(long page) {
        return level(page) == 0;
    }

    /** Returns the number of entries. Clamped, so that entries of a torn page lie within it. */
    static int count(long page, int pageBytes) {
        return Math.min(MEMORY.getUnsignedShort(page, COUNT), capacityBytes(pageBytes) / ENTRY_BYTES);
    }

    /** The result is clamped, so that the prefix of a torn page lies within it. */
    static int prefixLength(long page, int pageBytes) {
        return Math.min(MEMORY.getUnsignedShort(page, PREFIX_LENGTH), Index.maxKeyBytes(pageBytes));
    }

    static long prefixHead(long page) {
        return MEMORY.getLong(page, PREFIX_HEAD);
    }

    /** Returns the high half of the first head in a part, from 1 to 11. */
    static int hint(Object base, long page, int part) {
        return MEMORY.getInt(base, page, HINTS + (part - 1) * Integer.BYTES);
    }

    static int streakFrom(long leaf) {
        return MEMORY.getUnsignedShort(leaf, STREAK_FROM);
    }

    static int streakTo(long leaf) {
        return MEMORY.getUnsignedShort(leaf, STREAK_TO);
    }

    static int streakDirection(long leaf) {
        return MEMORY.getUnsignedByte(leaf, STREAK_DIRECTION);
    }

    static byte passesAtLastInsert(long leaf) {
        return (byte) MEMORY.getUnsignedByte(leaf, PASSES_AT_LAST_INSERT);
    }

    /** The caller holds the leaf's reservation. No latch is needed, since readers ignore these notes. */
    static void setStreak(long leaf, int fromSlot, int toSlot, int direction, byte passes) {
        MEMORY.putByte(leaf, STREAK_DIRECTION, direction);
        MEMORY.putByte(leaf, PASSES_AT_LAST_INSERT, passes);
        MEMORY.putShort(leaf, STREAK_FROM, fromSlot);
        MEMORY.putShort(leaf, STREAK_TO, toSlot);
    }

    static int usedBytes(long page, int pageBytes) {
        return count(page, pageBytes) * ENTRY_BYTES + MEMORY.getUnsignedShort(page, TAIL_BYTES);
    }

    static int gapBytes(long page, int pageBytes) {
        return MEMORY.getUnsignedShort(page, HEAP_START) - entryOffset(count(page, pageBytes));
    }

    static long head(long page, int slot) {
        return MEMORY.getLong(page, entryOffset(slot));
    }

    static long head(Object base, long page, int slot) {
        return MEMORY.getLong(base, page, entryOffset(slot));
    }

    static long value(long page, int slot) {
        return MEMORY.getLong(page, entryOffset(slot) + HEAD_BYTES) >>> Short.SIZE;
    }

    /** Copies the values of so many slots, going up or down from the first. */
    static void copyValues(long page, int firstSlot, int direction, long[] target, int offset, int count) {
        for (int i = 0, slot = firstSlot; i < count; i++, slot += direction) {
            target[offset + i] = value(page, slot);
        }
    }

    static void setValue(long page, int slot, long value) {
        MEMORY.putLong(page, entryOffset(slot) + HEAD_BYTES, value << Short.SIZE | ref(page, slot));
    }

    /** Returns a child by its position, from 0 to the count. */
    static int child(long page, int position) {
        return position == 0 ? MEMORY.getInt(page, FIRST_CHILD) : (int) value(page, position - 1);
    }

    /** Returns an inner node's value for a child with so many entries. */
    static long childValue(int childId, int childCount) {
        return (long) childCount << Integer.SIZE | childId;
    }

    /** Returns about how many entries the child of a slot has, or 0 if that is not known. */
    static int childCount(long page, int slot) {
        return (int) (value(page, slot) >>> Integer.SIZE);
    }

    static void setChild(long page, int position, int childId) {
        if (position == 0) {
            setFirstChild(page, childId);
        } else {
            setValue(page, position - 1, childId);
        }
    }

    static int ref(long page, int slot) {
        return (int) MEMORY.getLong(page, entryOffset(slot) + HEAD_BYTES) & REF_MASK;
    }

    /** Returns the length of the suffix with this ref. Clamped, so that the tail of a torn page lies within it. */
    static int suffixLength(long page, int ref, int pageBytes) {
        int tailSpace = pageBytes - tailOffset(ref);
        return ref <= HEAD_BYTES || tailSpace <= 0
                ? Math.min(ref, HEAD_BYTES)
                : Math.min(MEMORY.getUnsignedShort(page, ref), BEFORE_TAIL + tailSpace);
    }

    static boolean hasTail(long page, int slot) {
        return ref(page, slot) > HEAD_BYTES;
    }

    static int tailOffset(int ref) {
        return ref + Short.BYTES;
    }

    /**
     * Copies a whole key, and returns its length. It may write a head's length past that. On a torn page the key is
     * garbage, but no longer than the limit.
     */
    static int copyKey(long page, int slot, int pageBytes, byte[] target, int offset) {
        int prefixLength = prefixLength(page, pageBytes);
        int ref = ref(page, slot);
        int suffixLength = Math.min(suffixLength(page, ref, pageBytes), Index.maxKeyBytes(pageBytes) - prefixLength);
        copyPart(
                prefixHead(page),
                HEAD_BYTES,
                page,
                pageBytes - prefixBytes(prefixLength),
                prefixLength,
                target,
                offset);
        copyPart(head(page, slot), BEFORE_TAIL, page, tailOffset(ref), suffixLength, target, offset + prefixLength);
        return prefixLength + suffixLength;
    }

    private static void copyPart(
            long head, int beforeTail, long page, int tailOffset, int length, byte[] target, int offset) {
        Bytes.putLongBigEndian(target, offset, head - Long.MIN_VALUE);
        if (length > HEAD_BYTES) {
            MEMORY.read(page, tailOffset, target, offset + beforeTail, length - beforeTail);
        }
    }

    /** Makes the page an empty node, whose keys will start with the given prefix. */
    static void format(long page, int pageBytes, int level, byte[] key, int offset, int prefixLength) {
        int prefixBytes = prefixBytes(prefixLength);
        MEMORY.putByte(page, LEVEL, level);
        MEMORY.putShort(page, COUNT, 0);
        MEMORY.putShort(page, PREFIX_LENGTH, prefixLength);
        MEMORY.putShort(page, HEAP_START, pageBytes - prefixBytes);
        MEMORY.putShort(page, TAIL_BYTES, prefixBytes);
        MEMORY.putLong(page, PREFIX_HEAD, headOf(key, offset, prefixLength));
        if (prefixBytes > 0) {
            MEMORY.write(page, pageBytes - prefixBytes, key, offset + HEAD_BYTES, prefixBytes);
        }
    }

    static void setFirstChild(long page, int childId) {
        MEMORY.putInt(page, FIRST_CHILD, childId);
    }

    /** Inserts an entry, for which the gap has room, given its key's suffix. */
    static void insert(long page, int pageBytes, int slot, byte[] key, int offset, int suffixLength, long value) {
        int count = count(page, pageBytes);
        if (slot < count) {
            MEMORY.move(page, entryOffset(slot), entryOffset(slot + 1), (count - slot) * ENTRY_BYTES);
        }
        setEntry(page, slot, key, offset, suffixLength, value);
        MEMORY.putShort(page, COUNT, count + 1);
        if ((count + 1) % HINT_PARTS == 0) {
            setHints(page, count + 1);
        }
    }

    /** Writes an entry, and leaves the count as it is. A node that is built this way needs {@link #seal}. */
    static void setEntry(long page, int slot, byte[] key, int offset, int suffixLength, long value) {
        int ref = suffixLength <= HEAD_BYTES ? suffixLength : addTail(page, key, offset, suffixLength);
        MEMORY.putLong(page, entryOffset(slot), storedHeadOf(key, offset, suffixLength));
        MEMORY.putLong(page, entryOffset(slot) + HEAD_BYTES, value << Short.SIZE | ref);
    }

    /** Gives a formatted node the entries that were set in its first slots. */
    static void seal(long page, int count) {
        MEMORY.putShort(page, COUNT, count);
        setHints(page, count);
    }

    private static void setHints(long page, int count) {
        for (int part = 1; part < HINT_PARTS; part++) {
            MEMORY.putInt(page, HINTS + (part - 1) * Integer.BYTES, (int)
                    (head(page, part * count / HINT_PARTS) >> Integer.SIZE));
        }
    }

    private static int addTail(long page, byte[] key, int offset, int suffixLength) {
        int ref = MEMORY.getUnsignedShort(page, HEAP_START) - tailBytes(suffixLength);
        MEMORY.write(page, tailOffset(ref), key, offset + BEFORE_TAIL, suffixLength - BEFORE_TAIL);
        MEMORY.putShort(page, ref, suffixLength);
        MEMORY.putShort(page, HEAP_START, ref);
        MEMORY.putShort(page, TAIL_BYTES, MEMORY.getUnsignedShort(page, TAIL_BYTES) + tailBytes(suffixLength));
        return ref;
    }

    /** Removes a range of entries. Their tails stay as holes until the node is next rewritten. */
    static void remove(long page, int pageBytes, int fromSlot, int toSlot) {
        int count = count(page, pageBytes);
        int tailBytes = MEMORY.getUnsignedShort(page, TAIL_BYTES);
        for (int slot = fromSlot; slot < toSlot; slot++) {
            tailBytes -= tailBytes(suffixLength(page, ref(page, slot), pageBytes));
        }
        MEMORY.move(page, entryOffset(toSlot), entryOffset(fromSlot), (count - toSlot) * ENTRY_BYTES);
        MEMORY.putShort(page, TAIL_BYTES, tailBytes);
        int left = count - (toSlot - fromSlot);
        MEMORY.putShort(page, COUNT, left);
        if (left / HINT_PARTS != count / HINT_PARTS) {
            setHints(page, left);
        }
    }

    /** Removes a child, and one of the separators beside it, from a node that has another child. */
    static void removeChild(long page, int pageBytes, int position) {
        if (position == 0) {
            setFirstChild(page, child(page, 1));
        }
        int slot = Math.max(0, position - 1);
        remove(page, pageBytes, slot, slot + 1);
    }

    static int entryOffset(int slot) {
        return ENTRIES + slot * ENTRY_BYTES;
    }
}
