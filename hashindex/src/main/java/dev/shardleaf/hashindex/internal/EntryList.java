package dev.shardleaf.hashindex.internal;

import java.util.Arrays;

/** Entries that were copied out of their pages. Reusable, for one thread at a time. */
final class EntryList {
    private long[] tags = {};
    private long[] links = {};
    private int size;

    int size() {
        return size;
    }

    long tag(int index) {
        return tags[index];
    }

    long link(int index) {
        return links[index];
    }

    void clear() {
        size = 0;
    }

    void makeRoom(int moreEntries) {
        if (tags.length - size < moreEntries) {
            int capacity = Math.max(size + moreEntries, 2 * size);
            links = Arrays.copyOf(links, capacity);
            tags = Arrays.copyOf(tags, capacity);
        }
    }

    /** Adds an entry if it is wanted. The list must have room even if not: this does not branch, because which places of a slot are vacant cannot be predicted. */
    void addIf(boolean wanted, long tag, long link) {
        tags[size] = tag;
        links[size] = link;
        size += wanted ? 1 : 0;
    }

    /** Moves the entries of a range that are below a rank to its front, and returns where the others start. */
    int partition(int from, int to, long rank) {
        int cut = from;
        for (int i = from; i < to; i++) {
            long tag = tags[i];
            long link = links[i];
            tags[i] = tags[cut];
            links[i] = links[cut];
            tags[cut] = tag;
            links[cut] = link;
            cut += Tag.rank(tag) < rank ? 1 : 0;
        }
        return cut;
    }
}
