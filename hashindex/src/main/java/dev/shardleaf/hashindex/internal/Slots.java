package dev.shardleaf.hashindex.internal;

import static dev.shardleaf.core.internal.memory.Memory.MEMORY;
import static dev.shardleaf.core.internal.page.PageHeader.NO_PAGE;

import dev.shardleaf.core.internal.alert.Damage;
import dev.shardleaf.core.internal.memory.Memory;
import dev.shardleaf.core.internal.memory.Prefetcher;
import dev.shardleaf.core.internal.row.Link;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The entries of a {@link BucketPage}, in slots of a few cache lines. A slot of 128 bytes has 11 places:
 *
 * <pre>
 * 0              11       12     16     22
 * | fingerprints | passed | rank | link | rank | link | ...
 * </pre>
 *
 * An entry goes to the first slot with a vacant place, from its home slot on and round the page. Each slot counts the
 * entries that have passed it, so a search stops at the first that none has, and a removal leaves no tombstone (as in
 * Bronson and Shi's F14). Fingerprints are compared eight at a time; that of a vacant place is 0.
 *
 * <p>An entry is named by its slot and its place, in one int. Every read is safe on a torn page.
 */
public final class Slots {

    static final int NO_ENTRY = -1;

    /** Each further cache line slows a batch of lookups. Slots of 64 or 512 bytes fit entries and pages badly, and waste a tenth. */
    private static final int DEFAULT_BYTES = 128;

    private static final int RANK = 0;
    private static final int LINK_HIGH = RANK + Integer.BYTES;
    private static final int LINK_LOW = LINK_HIGH + Integer.BYTES;
    private static final int ENTRY_BYTES = LINK_LOW + Short.BYTES;

    private static final int PLACE_BITS = 6;
    private static final int PLACE_MASK = (1 << PLACE_BITS) - 1;

    /** A slot's count of passed entries stops at this, until the page is rewritten. */
    private static final int MAX_PASSED = 0xFF;

    private static final long EACH_BYTE = 0x0101010101010101L;
    private static final long LOW_SEVEN_BITS = 0x7F * EACH_BYTE;
    private static final long GATHER_TOP_BITS = 0x0002040810204081L;
    private static final int GOLDEN_RATIO = 0x9E3779B9;

    /** Shared, so that a lookup finds its layout in the cache whatever its partition. */
    private static final Map<Integer, Slots> DEFAULTS = new ConcurrentHashMap<>();

    private final int slotBytes;
    private final int slots;
    private final int firstSlot;
    private final int places;
    private final int limit;

    /**
     * Creates a layout.
     *
     * @param slotBytes a power of two from 64 to 512, and less than a page; only tests choose their own
     * @param maxEntries lets a test fill a page within a few steps
     */
    public Slots(int pageBytes, int slotBytes, int maxEntries) {
        this.slotBytes = slotBytes;
        this.slots = (pageBytes - BucketPage.HEADER_BYTES) / slotBytes;
        this.firstSlot = pageBytes - slots * slotBytes;
        this.places = (slotBytes - 1) / (1 + ENTRY_BYTES);
        this.limit = Math.min(maxEntries, slots * places - slots * places / 16);
    }

    public static Slots forPages(int pageBytes) {
        return DEFAULTS.computeIfAbsent(pageBytes, bytes -> new Slots(bytes, DEFAULT_BYTES, Integer.MAX_VALUE));
    }

    /** Returns how many entries a page takes. A sixteenth of its places stay vacant, to keep searches short. */
    int limit() {
        return limit;
    }

    int perPage() {
        return slots;
    }

    /** Makes a page empty, and the end of its chain. */
    void format(long page) {
        BucketPage.setNext(page, NO_PAGE);
        BucketPage.setCount(page, 0);
        for (int slot = 0; slot < slots; slot++) {
            for (int word = 0; word <= places; word += Long.BYTES) {
                MEMORY.putLong(page, offsetOf(slot) + word, 0);
            }
        }
    }

    /** Starts to load a page's header and a tag's home slot, which would otherwise wait for each other. */
    void touch(long page, long tag) {
        int offset = offsetOf(home(tag));
        Object base = MEMORY.baseOf(page);
        Prefetcher.touch(base, page, 0);
        Prefetcher.touch(base, page, offset);
        Prefetcher.touch(base, page, offset + slotBytes / 2);
        for (int line = Prefetcher.LINE_BYTES;
                slotBytes > 2 * Prefetcher.LINE_BYTES && line < slotBytes;
                line += Prefetcher.LINE_BYTES) {
            Prefetcher.touch(base, page, offset + line);
        }
    }

    /** Has the prefetcher load a page's header and a tag's home slot. */
    void prefetch(long page, long tag, Prefetcher lines) {
        lines.add(page, 0);
        prefetchSlot(page, home(tag), lines);
    }

    /** Has the prefetcher load the slot after a tag's home, if a search will go on to it. */
    void prefetchOverflow(long page, long tag, Prefetcher lines) {
        int offset = offsetOf(home(tag));
        if (match(page, offset, Tag.fingerprint(tag)) == 0 && passed(page, offset) != 0) {
            prefetchSlot(page, after(home(tag)), lines);
        }
    }

    /** Returns the next entry with this tag after {@code previous}, or the first for {@link #NO_ENTRY}. */
    int find(long page, long tag, int previous) {
        int home = home(tag);
        int slot = previous == NO_ENTRY ? home : previous >>> PLACE_BITS;
        long unseen = previous == NO_ENTRY ? -1L : -2L << (previous & PLACE_MASK);
        do {
            int offset = offsetOf(slot);
            for (long hits = match(page, offset, Tag.fingerprint(tag)) & unseen; hits != 0; hits &= hits - 1) {
                int place = Long.numberOfTrailingZeros(hits);
                if (rank(page, offset, place) == Tag.rank(tag)) {
                    return slot << PLACE_BITS | place;
                }
            }
            if (passed(page, offset) == 0) {
                break;
            }
            slot = after(slot);
            unseen = -1L;
        } while (slot != home);
        return NO_ENTRY;
    }

    long link(long page, int entry) {
        return linkAt(page, entryOffset(offsetOf(entry >>> PLACE_BITS), entry & PLACE_MASK));
    }

    void setLink(long page, int entry, long link) {
        putLink(page, entryOffset(offsetOf(entry >>> PLACE_BITS), entry & PLACE_MASK), link);
    }

    /** Adds an entry to a page that is under its {@link #limit}. */
    void insert(long page, long tag, long link) {
        int slot = home(tag);
        long vacant = match(page, offsetOf(slot), 0);
        while (vacant == 0) {
            addPassed(page, offsetOf(slot), 1);
            slot = after(slot);
            vacant = match(page, offsetOf(slot), 0);
        }
        put(page, slot, Long.numberOfTrailingZeros(vacant), tag, link);
        BucketPage.setCount(page, BucketPage.count(page) + 1);
    }

    /**
     * Like {@link #insert}, for a page that is being built, and without counting the entry. It does not read back the
     * fingerprints that it has just written, which stalls the processor.
     *
     * @param fills how many entries each slot of the page has
     */
    void append(long page, byte[] fills, long tag, long link) {
        int slot = home(tag);
        for (; fills[slot] == places; slot = after(slot)) {
            addPassed(page, offsetOf(slot), 1);
        }
        put(page, slot, fills[slot]++, tag, link);
    }

    void remove(long page, long tag, int entry) {
        for (int slot = home(tag); slot != entry >>> PLACE_BITS; slot = after(slot)) {
            addPassed(page, offsetOf(slot), -1);
        }
        MEMORY.putByte(page, offsetOf(entry >>> PLACE_BITS) + (entry & PLACE_MASK), 0);
        BucketPage.setCount(page, BucketPage.count(page) - 1);
    }

    /** Appends those of a page's entries that have at least this rank. */
    void copyEntries(long page, long fromRank, EntryList out) {
        out.makeRoom(slots * places);
        for (int slot = 0; slot < slots; slot++) {
            int offset = offsetOf(slot);
            for (int place = 0; place < places; place++) {
                int fingerprint = MEMORY.getUnsignedByte(page, offset + place);
                long rank = rank(page, offset, place);
                out.addIf(
                        Math.min(fingerprint - 1, rank - fromRank) >= 0,
                        Tag.of(rank, fingerprint),
                        linkAt(page, entryOffset(offset, place)));
            }
        }
    }

    /** Checks the page's count, and that each slot knows how many entries have passed it. */
    void verify(long page, int pageId) {
        int[] passing = new int[slots];
        int entries = 0;
        for (int slot = 0; slot < slots; slot++) {
            for (int place = 0; place < places; place++) {
                if (MEMORY.getUnsignedByte(page, offsetOf(slot) + place) != 0) {
                    entries++;
                    for (int on = home(Tag.of(rank(page, offsetOf(slot), place), 1)); on != slot; on = after(on)) {
                        passing[on]++;
                    }
                }
            }
        }
        for (int slot = 0; slot < slots; slot++) {
            int passed = passed(page, offsetOf(slot));
            Damage.check(
                    passed == passing[slot] || passed == MAX_PASSED, "a slot miscounts its overflow in page", pageId);
        }
        Damage.check(entries == BucketPage.count(page) && entries <= limit, "the count is wrong in page", pageId);
    }

    private void prefetchSlot(long page, int slot, Prefetcher lines) {
        for (int line = 0; line < slotBytes; line += Prefetcher.LINE_BYTES) {
            lines.add(page, offsetOf(slot) + line);
        }
    }

    /** A page's ranks share their high bits, so all bits are mixed again. */
    private int home(long tag) {
        return (int) ((Integer.toUnsignedLong((int) Tag.rank(tag) * GOLDEN_RATIO) * slots) >>> Integer.SIZE);
    }

    private int after(int slot) {
        return slot + 1 == slots ? 0 : slot + 1;
    }

    private int offsetOf(int slot) {
        return firstSlot + slot * slotBytes;
    }

    private int entryOffset(int slotOffset, int place) {
        return slotOffset + places + 1 + place * ENTRY_BYTES;
    }

    private long rank(long page, int slotOffset, int place) {
        return Integer.toUnsignedLong(MEMORY.getInt(page, entryOffset(slotOffset, place) + RANK));
    }

    private int passed(long page, int slotOffset) {
        return MEMORY.getUnsignedByte(page, slotOffset + places);
    }

    private void addPassed(long page, int slotOffset, int change) {
        int passed = passed(page, slotOffset);
        MEMORY.putByte(page, slotOffset + places, passed == MAX_PASSED ? passed : passed + change);
    }

    private void put(long page, int slot, int place, long tag, long link) {
        int offset = offsetOf(slot);
        MEMORY.putByte(page, offset + place, Tag.fingerprint(tag));
        MEMORY.putInt(page, entryOffset(offset, place) + RANK, (int) Tag.rank(tag));
        putLink(page, entryOffset(offset, place), link);
    }

    /** Returns a bit for each place of a slot that has this fingerprint. */
    private long match(long page, int slotOffset, int fingerprint) {
        long hits = matchEight(page, slotOffset, fingerprint)
                | matchEight(page, slotOffset + Long.BYTES, fingerprint) << Byte.SIZE;
        for (int place = 2 * Long.BYTES; place < places; place += Long.BYTES) {
            hits |= matchEight(page, slotOffset + place, fingerprint) << place;
        }
        return hits & ~(-1L << places);
    }

    private static long matchEight(long page, int offset, int fingerprint) {
        long word = MEMORY.getLong(page, offset);
        long differences = (Memory.LITTLE_ENDIAN ? word : Long.reverseBytes(word)) ^ (fingerprint * EACH_BYTE);
        long topBitOfEachZero = ~(((differences & LOW_SEVEN_BITS) + LOW_SEVEN_BITS) | differences | LOW_SEVEN_BITS);
        return (topBitOfEachZero * GATHER_TOP_BITS) >>> (Long.SIZE - Byte.SIZE);
    }

    private static long linkAt(long page, int offset) {
        return Link.of(MEMORY.getInt(page, offset + LINK_HIGH), MEMORY.getUnsignedShort(page, offset + LINK_LOW));
    }

    private static void putLink(long page, int offset, long link) {
        MEMORY.putInt(page, offset + LINK_HIGH, Link.pageId(link));
        MEMORY.putShort(page, offset + LINK_LOW, Link.slot(link));
    }
}
