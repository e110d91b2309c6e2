package dev.shardleaf.btree.internal;

import java.util.Arrays;

/**
 * Chooses where a split cuts one level's entries into nodes. Reusable.
 *
 * <p>With no trend the nodes get even shares, or are cut where the keys change their prefix. With one, they are filled from the side that the inserts have left
 * behind, and keys that lie ahead are cut off unless they fit, so that the node that gets the next insert has all the room:
 *
 * <pre>
 * four keys a node, 14 arrives     [11 12 13 90]  becomes  [11 12 13 14] [90]
 *                                  [12 13 90 91]  becomes  [12 13 14] [90 91]
 * descending, 49 arrives           [50 51 52 53]  becomes  [49] [50 51 52 53]
 * </pre>
 */
final class Cuts {
    private int[] cuts = new int[4];
    private int size;

    /** Plans the nodes, given a {@link Trend}'s direction and the entry beside which the next insert is expected. */
    void plan(NodeEntries entries, int direction, int tip) {
        size = 0;
        switch (direction) {
            case Trend.ASCENDING -> fillFromLeft(entries, tip + 1);
            case Trend.DESCENDING -> fillFromRight(entries, tip);
            default -> shareEvenly(entries);
        }
    }

    int nodes() {
        return size - 1;
    }

    int from(int node) {
        return cuts[node];
    }

    int to(int node) {
        return cuts[node + 1];
    }

    int nodeOf(int entry) {
        int found = Arrays.binarySearch(cuts, 0, size, entry);
        return found >= 0 ? found : ~found - 1;
    }

    private void fillFromLeft(NodeEntries entries, int besideTip) {
        add(0);
        for (int from = 0; from < entries.size(); from = cuts[size - 1]) {
            int to = entries.endOfFullNode(from);
            add(from < besideTip && besideTip < to && to < entries.size() ? besideTip : to);
        }
    }

    private void fillFromRight(NodeEntries entries, int besideTip) {
        add(entries.size());
        for (int to = entries.size(); to > 0; to = cuts[size - 1]) {
            int from = entries.startOfFullNode(to);
            add(0 < from && from < besideTip && besideTip < to ? besideTip : from);
        }
        Arrays.sort(cuts, 0, size);
    }

    private void shareEvenly(NodeEntries entries) {
        fillFromLeft(entries, 0);
        int nodesLeft = nodes();
        size = 1;
        for (int from = 0; from < entries.size(); from = cuts[size - 1]) {
            int evenShare = (entries.size() - from + nodesLeft - 1) / nodesLeft;
            add(Math.min(from + evenShare, entries.endOfFullNode(from)));
            nodesLeft = Math.max(1, nodesLeft - 1);
        }
        if (nodes() == 2) {
            cuts[1] = entries.naturalCutNear(cuts[1]);
        }
    }

    private void add(int cut) {
        if (size == cuts.length) {
            cuts = Arrays.copyOf(cuts, 2 * size);
        }
        cuts[size++] = cut;
    }
}
