package dev.shardleaf.rebalance.internal.replicate;

import dev.shardleaf.internal.lineage.Lineage;
import dev.shardleaf.internal.lineage.Stand;
import dev.shardleaf.rebalance.internal.wire.FieldReader;
import dev.shardleaf.rebalance.internal.wire.FieldWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a node holds of a partition.
 *
 * @param generation that of the {@link Terms} that are to come, as far as the node can tell
 * @param stands those of its copy, for each table; otherwise empty
 */
record Report(Kind kind, int generation, List<Stand> stands) {
    enum Kind {
        /** It has no copy, and has heard of none. */
        NOTHING,
        /** The same, and its tables were created to start as owners. */
        READY_TO_START,
        /** It has no copy, and there has been one. */
        ELSEWHERE,
        COPY
    }

    private static final List<Kind> KINDS = List.of(Kind.values());

    /**
     * Returns the copy that has every write which any of these may have confirmed, or null if there is none. Should they be of unrelated
     * histories, one with writes beats one without. Of equals it takes the first.
     */
    static @Nullable Report newest(List<Report> reports) {
        List<Report> copies = reports.stream().filter(Report::isCopy).toList();
        Comparator<Report> byAge = Comparator.comparingLong(Report::term)
                .thenComparingDouble(Report::terms)
                .thenComparingLong(Report::changes);
        Report root = copies.stream()
                .max(Comparator.comparing(Report::hasWrites).thenComparing(byAge))
                .orElse(null);
        return root == null
                ? null
                : copies.stream()
                        .filter(copy -> copy.equals(root) || copy.isRelatedTo(root))
                        .max(byAge)
                        .orElseThrow();
    }

    static Report readFrom(FieldReader in, int tables) {
        Kind kind = KINDS.get(in.getInt("kind of a report", 0, KINDS.size() - 1));
        int generation = in.getInt("generation", 0, Terms.MAX_GENERATION);
        List<Stand> stands = new ArrayList<>();
        for (int table = 0; kind == Kind.COPY && table < tables; table++) {
            long position = in.getLong();
            long[] words = new long[in.getInt("length of a lineage", 0, Lineage.MAX_WORDS)];
            Arrays.setAll(words, unused -> in.getLong());
            stands.add(new Stand(Lineage.of(words), position));
        }
        return new Report(kind, generation, stands);
    }

    void writeTo(FieldWriter out) {
        out.putInt(KINDS.indexOf(kind)).putInt(generation);
        for (Stand stand : stands) {
            long[] words = stand.lineage().words();
            out.putLong(stand.position()).putInt(words.length);
            Arrays.stream(words).forEach(out::putLong);
        }
    }

    boolean isCopy() {
        return kind == Kind.COPY;
    }

    long term() {
        return stands.stream()
                .mapToLong(stand -> stand.lineage().lastTerm())
                .max()
                .orElse(0);
    }

    /** Returns whether this copy has writes, and was never one with the other. Only the host may give it up. */
    boolean conflictsWith(Report other) {
        return hasWrites()
                && !isRelatedTo(other)
                && stands.stream().anyMatch(stand -> !stand.lineage().isEmpty());
    }

    /** Returns whether a transfer from the other copy would be accepted here. */
    boolean givesWayTo(Report other) {
        return IntStream.range(0, stands.size())
                .allMatch(table -> stands.get(table).objectionTo(other.stands.get(table)) == null);
    }

    private boolean hasWrites() {
        return stands.stream().anyMatch(stand -> !stand.isBlank());
    }

    private boolean isRelatedTo(Report other) {
        return IntStream.range(0, Math.min(stands.size(), other.stands.size()))
                .anyMatch(table -> stands.get(table)
                        .lineage()
                        .isRelatedTo(other.stands.get(table).lineage()));
    }

    /** A new term may have reached only some of a backup's tables. */
    private double terms() {
        return stands.stream().mapToDouble(Stand::term).sum();
    }

    private long changes() {
        return stands.stream()
                .mapToLong(stand -> stand.position() % Stand.TERM_GAP)
                .sum();
    }
}
