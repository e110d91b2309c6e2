package dev.shardleaf.freelist.internal;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;

import dev.shardleaf.core.internal.alert.Damage;
import dev.shardleaf.core.internal.memory.Memory;
import dev.shardleaf.core.internal.memory.Prefetcher;
import dev.shardleaf.core.internal.page.PageHeader;
import dev.shardleaf.core.internal.row.Bytes;
import dev.shardleaf.core.internal.row.RowFormat;
import dev.shardleaf.core.internal.sync.ScratchPool;
import java.util.BitSet;

/**
 * A slotted page of records. Slots grow up, records grow down, and a record keeps its slot when the page is compacted.
 *
 * <pre>
 * 0        25       26      28        30           32     34     36         40         48     52
 * | header | bucket | slots | records | heap start | free | kept | previous | earliest | next | slot ... gap ... record | record |
 * </pre>
 *
 * A slot holds its record's offset, or 0 when vacant. A record is a whole row or, if the slot's top bit is set, the
 * head of a row that goes on in {@link Fragments}; a head starts with its own length. Free bytes are the gap and the
 * holes between records. Bucket, previous and next belong to {@link FreeSpaceBuckets}. No row of the page has a deadline before
 * the earliest one, which may be that of a row that has gone.
 *
 * <p>The kept bytes are what the fill factor leaves free, for the page's own rows to grow into. Their top bit, the filled flag, says that the
 * page has reached the fill factor: it
 * then has no room for new rows until a quarter of what it held has gone, so that a few removals do not let unrelated rows in.
 */
final class DataPage {
    private static final int BUCKET = PageHeader.BYTES;
    private static final int SLOT_COUNT = BUCKET + 1;
    private static final int RECORD_COUNT = SLOT_COUNT + Short.BYTES;
    private static final int HEAP_START = RECORD_COUNT + Short.BYTES;
    private static final int FREE_BYTES = HEAP_START + Short.BYTES;
    private static final int KEPT_BYTES = FREE_BYTES + Short.BYTES;
    private static final int PREVIOUS = KEPT_BYTES + Short.BYTES;
    private static final int EARLIEST_DEADLINE = PREVIOUS + Integer.BYTES;
    private static final int NEXT = EARLIEST_DEADLINE + Long.BYTES;
    private static final int SLOTS = NEXT + Integer.BYTES;
    static final int SLOT_BYTES = Short.BYTES;

    static final int VACANT = 0;
    private static final int HEAD_FLAG = 0x8000;
    private static final int FILLED_FLAG = 0x8000;
    private static final ScratchPool<byte[]> COPIES = new ScratchPool<>(() -> new byte[HEAD_FLAG]);

    private DataPage() {}

    static int maxRecordBytes(int pageBytes) {
        return pageBytes - SLOTS - SLOT_BYTES;
    }

    static void format(long page, int pageBytes, int keptBytes) {
        MEMORY.putShort(page, KEPT_BYTES, keptBytes);
        setEarliestDeadline(page, RowFormat.NEVER);
        MEMORY.putShort(page, SLOT_COUNT, 0);
        MEMORY.putShort(page, RECORD_COUNT, 0);
        MEMORY.putShort(page, HEAP_START, pageBytes);
        MEMORY.putShort(page, FREE_BYTES, pageBytes - SLOTS);
    }

    static int bucket(long page) {
        return MEMORY.getUnsignedByte(page, BUCKET);
    }

    static void setBucket(long page, int bucket) {
        MEMORY.putByte(page, BUCKET, bucket);
    }

    static int previous(long page) {
        return MEMORY.getInt(page, PREVIOUS);
    }

    static void setPrevious(long page, int pageId) {
        MEMORY.putInt(page, PREVIOUS, pageId);
    }

    static int next(long page) {
        return MEMORY.getInt(page, NEXT);
    }

    static void setNext(long page, int pageId) {
        MEMORY.putInt(page, NEXT, pageId);
    }

    static long earliestDeadline(long page) {
        return MEMORY.getLong(page, EARLIEST_DEADLINE);
    }

    static void setEarliestDeadline(long page, long deadline) {
        MEMORY.putLong(page, EARLIEST_DEADLINE, deadline);
    }

    static int slotCount(long page) {
        return MEMORY.getUnsignedShort(page, SLOT_COUNT);
    }

    static int recordCount(long page) {
        return MEMORY.getUnsignedShort(page, RECORD_COUNT);
    }

    static int freeBytes(long page) {
        return MEMORY.getUnsignedShort(page, FREE_BYTES);
    }

    static int heapStart(long page) {
        return MEMORY.getUnsignedShort(page, HEAP_START);
    }

    /** Returns the length of the longest record that fits, kept bytes included. */
    static int spareBytes(long page) {
        int freeBytes = freeBytes(page);
        return recordCount(page) < slotCount(page) ? freeBytes : freeBytes - SLOT_BYTES;
    }

    /** Returns the length of the longest new record that the page takes. It is 0 while the filled flag is set. */
    static int room(long page) {
        return Math.max(0, spareBytes(page) - MEMORY.getUnsignedShort(page, KEPT_BYTES));
    }

    /** Returns whether a slot is vacant, or any free bytes lie outside the gap. */
    static boolean hasHoles(long page) {
        return freeBytes(page) != heapStart(page) - slotOffset(recordCount(page))
                || recordCount(page) != slotCount(page);
    }

    /** Returns whether the records are all whole rows, and lie end to end. */
    static boolean isOneBlock(long page) {
        int all = 0;
        for (int slot = slotCount(page) - 1; slot >= 0; slot--) {
            all |= slotValue(page, slot);
        }
        return !isHead(all) && !hasHoles(page);
    }

    /** An empty page takes any record, even one that passes the fill factor. */
    static boolean hasRoom(long page, int recordBytes) {
        return recordBytes <= room(page) || recordCount(page) == 0;
    }

    /** Returns what the records would take in another page. */
    static int usedBytes(long page, int pageBytes) {
        int vacantSlots = slotCount(page) - recordCount(page);
        return pageBytes - SLOTS - freeBytes(page) - vacantSlots * SLOT_BYTES;
    }

    /** Sets the filled flag if there is no room for one more row like the others, and clears it well below the fill factor. */
    static void reviewFill(long page, int pageBytes) {
        int keptBytes = MEMORY.getUnsignedShort(page, KEPT_BYTES) & ~FILLED_FLAG;
        if (keptBytes > 0) {
            int usedBytes = usedBytes(page, pageBytes);
            boolean nearMark = usedBytes > (maxRecordBytes(pageBytes) - keptBytes) * 3 / 4;
            boolean filled = nearMark && room(page) < usedBytes / recordCount(page) - SLOT_BYTES;
            MEMORY.putShort(page, KEPT_BYTES, filled ? keptBytes | FILLED_FLAG : keptBytes);
        }
    }

    /** Returns what a slot holds, or {@link #VACANT} if there is no such slot. Safe on a torn page. */
    static int record(long page, int slot, int pageBytes) {
        int at = slotOffset(slot);
        return slot < slotCount(page) && at < pageBytes ? MEMORY.getUnsignedShort(page, at) : VACANT;
    }

    static int slotOffset(int slot) {
        return SLOTS + slot * SLOT_BYTES;
    }

    static boolean isHead(int record) {
        return (record & HEAD_FLAG) != 0;
    }

    static int offset(int record) {
        return record & ~HEAD_FLAG;
    }

    /** Returns a record's length, or a negative number if it would not lie within the page. Safe on a torn page. */
    static int recordBytes(long page, int record, int pageBytes) {
        int offset = offset(record);
        int space = pageBytes - offset;
        if (space < RowFormat.SHORT_HEADER_BYTES) {
            return -1;
        }
        int bytes = isHead(record) ? MEMORY.getUnsignedShort(page, offset) : rowBytes(page, offset, space);
        return bytes <= space ? bytes : -1;
    }

    /** Returns whether a record that is a whole row has this key. Safe on a torn page. */
    static boolean hasKey(long page, int record, int pageBytes, byte[] key, int keyOffset, int length) {
        int offset = offset(record);
        if (offset > pageBytes - RowFormat.SHORT_HEADER_BYTES) {
            return false;
        }
        int first = headerInt(page, offset);
        int start = offset + RowFormat.headerBytes(first);
        if (RowFormat.keyLength(first) != length || start + length > pageBytes) {
            return false;
        }
        long differences = 0;
        int at = 0;
        for (; at < length && length >= Long.BYTES; at += Long.BYTES) {
            int word = Math.min(at, length - Long.BYTES); // The last overlaps the one before.
            differences |= MEMORY.getLongBigEndian(page, start + word) ^ Bytes.getLongBigEndian(key, keyOffset + word);
        }
        for (; at < length; at++) {
            differences |= MEMORY.getUnsignedByte(page, start + at) ^ (key[keyOffset + at] & 0xFF);
        }
        return differences == 0;
    }

    /** Returns the deadline of a record that is a whole row. Safe on a torn page. */
    static long deadline(long page, int record, int pageBytes) {
        int first = record <= pageBytes - RowFormat.SHORT_HEADER_BYTES ? headerInt(page, record) : 0;
        if (!RowFormat.hasDeadline(first) || record + RowFormat.headerBytes(first) > pageBytes) {
            return RowFormat.NEVER;
        }
        return Long.reverseBytes(MEMORY.getLongBigEndian(page, record + RowFormat.deadlineOffset(first)));
    }

    /** Starts to load the end of the gap, where the next record goes. Safe on a torn page. */
    static void touchGap(long page, int pageBytes) {
        int heapStart = Math.min(heapStart(page), pageBytes);
        Prefetcher.touch(page, Math.max(0, heapStart - Prefetcher.LINE_BYTES));
        Prefetcher.touch(page, Math.max(0, heapStart - 2 * Prefetcher.LINE_BYTES));
    }

    /** Starts to load a record's second and third cache lines, which would otherwise wait for its length, in the first. */
    static void touchRecord(long page, int record, int pageBytes) {
        Prefetcher.touch(page, lineOf(record, 1, pageBytes));
        Prefetcher.touch(page, lineOf(record, 2, pageBytes));
    }

    /** Returns an offset in one of a record's cache lines, or in the page's last. */
    static int lineOf(int record, int line, int pageBytes) {
        return Math.min(offset(record) + line * Prefetcher.LINE_BYTES, pageBytes - 1);
    }

    /** Returns the little-endian int that a row's header starts with. */
    static int headerInt(long page, int offset) {
        int value = MEMORY.getInt(page, offset);
        return Memory.LITTLE_ENDIAN ? value : Integer.reverseBytes(value);
    }

    /** Writes a row's header. The second int and the deadline are left out unless the first int announces them. */
    static void putHeader(long page, int offset, int first, int second, long deadline) {
        putHeaderInt(page, offset, first);
        if (RowFormat.isWide(first)) {
            putHeaderInt(page, offset + Integer.BYTES, second);
        }
        if (RowFormat.hasDeadline(first)) {
            int at = offset + RowFormat.deadlineOffset(first);
            MEMORY.putLong(page, at, Memory.LITTLE_ENDIAN ? deadline : Long.reverseBytes(deadline));
        }
    }

    static void putHeaderInt(long page, int offset, int value) {
        MEMORY.putInt(page, offset, Memory.LITTLE_ENDIAN ? value : Integer.reverseBytes(value));
    }

    private static int rowBytes(long page, int offset, int space) {
        int first = headerInt(page, offset);
        boolean hasSecond = RowFormat.isWide(first) && space >= RowFormat.WIDE_HEADER_BYTES;
        return RowFormat.rowBytes(first, hasSecond ? headerInt(page, offset + Integer.BYTES) : 0);
    }

    /** Returns the offset at which to write a record that fits, compacting the page if need be. Then call {@link #add}. */
    static int prepare(long page, int recordBytes, int pageBytes) {
        int slotsEnd = slotOffset(Math.max(slotCount(page), recordCount(page) + 1));
        if (heapStart(page) - slotsEnd < recordBytes) {
            compact(page, -1, pageBytes);
        }
        return heapStart(page) - recordBytes;
    }

    /** Gives a slot to the record that was written at the offset from {@link #prepare}, and returns it. */
    static int add(long page, int offset, boolean head) {
        int usedBytes = heapStart(page) - offset;
        int records = recordCount(page);
        int slot = slotCount(page);
        if (records == slot) {
            MEMORY.putShort(page, SLOT_COUNT, slot + 1);
            usedBytes += SLOT_BYTES;
        } else {
            do {
                slot--;
            } while (slotValue(page, slot) != VACANT);
        }
        setSlot(page, slot, head ? offset | HEAD_FLAG : offset);
        MEMORY.putShort(page, RECORD_COUNT, records + 1);
        MEMORY.putShort(page, HEAP_START, offset);
        addFreeBytes(page, -usedBytes);
        return slot;
    }

    /** Counts the records that were written at the end of the gap, and set in new slots. No older slot is vacant. */
    static void addBlock(long page, int records, int blockBytes) {
        int slots = slotCount(page) + records;
        MEMORY.putShort(page, SLOT_COUNT, slots);
        MEMORY.putShort(page, RECORD_COUNT, slots);
        MEMORY.putShort(page, HEAP_START, heapStart(page) - blockBytes);
        addFreeBytes(page, -blockBytes - records * SLOT_BYTES);
    }

    /** Gives a whole row's slot a record of another length, and returns where to write it, or -1 if it does not fit. */
    static int resize(long page, int slot, int oldBytes, int newBytes, int pageBytes) {
        if (newBytes - oldBytes > freeBytes(page)) {
            return -1;
        }
        if (newBytes > oldBytes) {
            if (heapStart(page) - slotOffset(slotCount(page)) < newBytes) {
                compact(page, slot, pageBytes);
            }
            MEMORY.putShort(page, HEAP_START, heapStart(page) - newBytes);
            setSlot(page, slot, heapStart(page));
        }
        addFreeBytes(page, oldBytes - newBytes);
        return slotValue(page, slot);
    }

    static void remove(long page, int slot, int pageBytes) {
        int record = slotValue(page, slot);
        int freedBytes = recordBytes(page, record, pageBytes);
        if (offset(record) == heapStart(page)) {
            MEMORY.putShort(page, HEAP_START, offset(record) + freedBytes);
        }
        setSlot(page, slot, VACANT);
        int slots = slotCount(page);
        for (; slots > 0 && slotValue(page, slots - 1) == VACANT; slots--) {
            freedBytes += SLOT_BYTES;
        }
        MEMORY.putShort(page, SLOT_COUNT, slots);
        MEMORY.putShort(page, RECORD_COUNT, recordCount(page) - 1);
        addFreeBytes(page, freedBytes);
    }

    /** Closes the holes, by way of a copy, because slots are not in the order of their records. One may be left out. */
    private static void compact(long page, int droppedSlot, int pageBytes) {
        byte[] copy = COPIES.borrow();
        int heapStart = pageBytes;
        for (int slot = 0, slots = slotCount(page); slot < slots; slot++) {
            int record = slotValue(page, slot);
            if (record != VACANT && slot != droppedSlot) {
                int bytes = recordBytes(page, record, pageBytes);
                heapStart -= bytes;
                MEMORY.read(page, offset(record), copy, heapStart, bytes);
                setSlot(page, slot, heapStart | (record & HEAD_FLAG));
            }
        }
        MEMORY.write(page, heapStart, copy, heapStart, pageBytes - heapStart);
        MEMORY.putShort(page, HEAP_START, heapStart);
        COPIES.giveBack(copy);
    }

    static void verify(long page, int pageId, int pageBytes) {
        int slotsEnd = slotOffset(slotCount(page));
        int heapStart = heapStart(page);
        Damage.check(slotsEnd <= heapStart && heapStart <= pageBytes, "slots run into records in page", pageId);
        BitSet used = new BitSet(pageBytes);
        int records = 0;
        int recordBytes = 0;
        for (int slot = 0; slot < slotCount(page); slot++) {
            int record = slotValue(page, slot);
            if (record != VACANT) {
                int bytes = recordBytes(page, record, pageBytes);
                Damage.check(bytes > 0 && offset(record) >= heapStart, "a record is out of bounds in page", pageId);
                used.set(offset(record), offset(record) + bytes);
                records++;
                recordBytes += bytes;
            }
        }
        Damage.check(used.cardinality() == recordBytes, "records overlap in page", pageId);
        Damage.check(records > 0 && records == recordCount(page), "the record count is wrong in page", pageId);
        Damage.check(freeBytes(page) == pageBytes - slotsEnd - recordBytes, "the free bytes are wrong in page", pageId);
    }

    /** Returns what a slot holds, which must exist. */
    static int slotValue(long page, int slot) {
        return MEMORY.getUnsignedShort(page, slotOffset(slot));
    }

    static void setSlot(long page, int slot, int record) {
        MEMORY.putShort(page, slotOffset(slot), record);
    }

    private static void addFreeBytes(long page, int bytes) {
        MEMORY.putShort(page, FREE_BYTES, freeBytes(page) + bytes);
    }
}
