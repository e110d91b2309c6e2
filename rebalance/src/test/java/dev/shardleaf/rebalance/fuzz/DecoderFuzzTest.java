package dev.shardleaf.rebalance.fuzz;

import static dev.shardleaf.rebalance.internal.wire.SectionKind.BEGIN;
import static dev.shardleaf.rebalance.internal.wire.SectionKind.CHANGES;
import static dev.shardleaf.rebalance.internal.wire.SectionKind.CLEAR;
import static dev.shardleaf.rebalance.internal.wire.SectionKind.COMMIT_BEGIN;
import static dev.shardleaf.rebalance.internal.wire.SectionKind.COMMIT_END;
import static dev.shardleaf.rebalance.internal.wire.SectionKind.COMPARE;
import static dev.shardleaf.rebalance.internal.wire.SectionKind.DEMAND;
import static dev.shardleaf.rebalance.internal.wire.SectionKind.END;
import static dev.shardleaf.rebalance.internal.wire.SectionKind.FAILED;
import static dev.shardleaf.rebalance.internal.wire.SectionKind.HELD;
import static dev.shardleaf.rebalance.internal.wire.SectionKind.LINEAGE;
import static dev.shardleaf.rebalance.internal.wire.SectionKind.PATCH;
import static dev.shardleaf.rebalance.internal.wire.SectionKind.RELEASE;
import static dev.shardleaf.rebalance.internal.wire.SectionKind.RELEASED;
import static dev.shardleaf.rebalance.internal.wire.SectionKind.ROWS;
import static dev.shardleaf.rebalance.internal.wire.SectionKind.SEAL;
import static dev.shardleaf.rebalance.internal.wire.SectionKind.SKETCH;
import static dev.shardleaf.rebalance.internal.wire.SectionKind.SKETCHED;
import static dev.shardleaf.rebalance.internal.wire.SectionKind.SYNC;
import static dev.shardleaf.rebalance.internal.wire.SectionKind.UNSEAL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.code_intelligence.jazzer.mutation.annotation.NotNull;
import dev.shardleaf.core.internal.row.RowBuffer;
import dev.shardleaf.rebalance.internal.demand.Demander;
import dev.shardleaf.rebalance.internal.wire.FieldWriter;
import dev.shardleaf.rebalance.internal.wire.FrameReader;
import dev.shardleaf.rebalance.internal.wire.FrameType;
import dev.shardleaf.rebalance.internal.wire.Sections;
import dev.shardleaf.rebalance.internal.wire.WireException;
import java.nio.ByteBuffer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Jazzer's targets. A normal run replays the seeds below; {@code JAZZER_FUZZ=1} with {@code -Dtest} naming one method
 * fuzzes it. A fuzzer cannot guess a checksum, so most targets put right ones around its bytes.
 */
@DisabledIfSystemProperty(named = "sun.misc.unsafe.memory.access", matches = "deny", disabledReason = "Jazzer uses it")
@Tag("slow")
class DecoderFuzzTest {
    private static final String FUZZ_TIME = "10m";
    private static final byte[] NONE = {};
    private static final long[] SOME_LINEAGE = {7, 0, 7, 0, 1, 8, 2};

    private static byte[] someRows() {
        return Frames.bytesOf(new RowBuffer()
                .put(new byte[] {1}, new byte[] {2, 3})
                .put(new byte[300], NONE)
                .remove(new byte[] {1}));
    }

    private static byte[] someSupply(int partition) {
        FieldWriter fields = new FieldWriter();
        fields.section(LINEAGE, 0, partition, 0).values(SOME_LINEAGE);
        fields.section(BEGIN, 0, partition, 0).value(0).value(1).section(ROWS, 0, partition, 1);
        fields.section(CHANGES, 0, partition, 1)
                .value(1)
                .section(CHANGES, 0, partition, 1)
                .value(2);
        fields.section(CLEAR, 0, partition, 0).value(3);
        return Frames.bytesOf(fields.section(END, 0, partition, 0).value(3).value(0));
    }

    private static byte[] somePatch() {
        FieldWriter fields = new FieldWriter().section(COMPARE, 0, 1, 0).values(16, 1, 2);
        fields.section(LINEAGE, 0, 1, 0).values(SOME_LINEAGE);
        fields.section(PATCH, 0, 1, 0).values(3, 2);
        fields.section(COMMIT_BEGIN, 0, 1, 0).value(0);
        fields.section(CHANGES, 0, 1, 1).value(3);
        fields.section(COMMIT_END, 0, 1, 0);
        return Frames.bytesOf(fields.section(END, 0, 1, 0).values(3, 2));
    }

    private static byte[] someFailure() {
        FieldWriter fields = new FieldWriter().section(FAILED, 0, 0, 0).values(FieldWriter.valuesOf("It is gone."));
        return Frames.bytesOf(fields.section(RELEASED, 0, 0, 0));
    }

    static Stream<byte[]> rowBatches() {
        RowBuffer expiring = new RowBuffer().put(new byte[] {1}, new byte[] {2});
        expiring.setLastDeadline(1000);
        return Stream.of(someRows(), Frames.bytesOf(expiring), new byte[] {1, 0, 0, 0, -1, -1, -1, 127});
    }

    /** What is accepted is exactly what our own encoder would have written. */
    @MethodSource
    @FuzzTest(maxDuration = FUZZ_TIME)
    void rowBatches(byte @NotNull [] bytes) {
        RowBuffer rows = new RowBuffer();
        int at = rows.reserve(bytes.length);
        System.arraycopy(bytes, 0, rows.array(), at, bytes.length);
        try {
            rows.commitUntrusted(bytes.length);
        } catch (IllegalArgumentException refused) {
            assertThat(rows.size()).isZero();
            return;
        }
        RowBuffer again = new RowBuffer();
        for (int row = 0; row < rows.size(); row++) {
            if (rows.isRemoval(row)) {
                again.remove(rows.key(row));
            } else {
                again.put(rows.key(row), rows.value(row)).setLastDeadline(rows.deadline(row));
            }
        }
        assertThat(Frames.bytesOf(again)).isEqualTo(bytes);
    }

    static Stream<byte[]> streams() {
        return Stream.of(Frames.frame(FrameType.SUPPLY, 1, 1, someRows(), someSupply(0)), new byte[40]);
    }

    /** Any stream gives frames or a {@link WireException}, and the same ones however it is cut. */
    @MethodSource
    @FuzzTest(maxDuration = FUZZ_TIME)
    void streams(byte @NotNull [] bytes) {
        assertThat(describe(bytes, 7)).isEqualTo(describe(bytes, Integer.MAX_VALUE));
    }

    private static String describe(byte[] stream, int pieceBytes) {
        StringBuilder seen = new StringBuilder();
        FrameReader reader = FrameReader.forDemander();
        try {
            for (int at = 0, length; at < stream.length; at += length) {
                length = Math.min(pieceBytes, stream.length - at);
                for (ByteBuffer piece = ByteBuffer.wrap(stream, at, length); reader.read(piece); ) {
                    seen.append(reader.type()).append(reader.rows().size());
                    for (Sections section = reader.sections(); section.next(); ) {
                        seen.append(section.kind());
                    }
                }
            }
        } catch (WireException refused) {
            seen.append(refused.getMessage());
        }
        return seen.toString();
    }

    static Stream<Arguments> framesToADemander() {
        byte[] rows = Frames.bytesOf(new RowBuffer()
                .put(new byte[] {1}, new byte[] {2})
                .put(new byte[] {1}, new byte[] {3})
                .remove(new byte[] {1}));
        return Stream.of(
                arguments(NONE, rows, someSupply(0)),
                arguments(NONE, rows, someSupply(1)),
                arguments(
                        NONE,
                        Frames.bytesOf(
                                new RowBuffer().put(ScriptedPeer.keysOf(1).get(1), NONE)),
                        somePatch()),
                arguments(NONE, NONE, someFailure()),
                arguments(new byte[] {0, 0, 0, 0, 1, 0, 0, 0}, NONE, NONE));
    }

    /** The demander applies a frame or names the peer's fault. It never trips itself, and its store stays sound. */
    @MethodSource
    @FuzzTest(maxDuration = FUZZ_TIME)
    void framesToADemander(byte @NotNull [] welcome, byte @NotNull [] rows, byte @NotNull [] sections) {
        ScriptedPeer peer = new ScriptedPeer();
        try {
            peer.table.put(ScriptedPeer.keysOf(1).get(0), NONE);
            Demander demander = peer.startDemander();
            peer.say(FrameType.WELCOME, 0, NONE, welcome.length == 0 ? peer.welcome() : welcome);
            peer.say(FrameType.SUPPLY, 1, rows, sections);
            demander.close();
            assertThat(demander.completion().handle((done, failure) -> failure).join())
                    .hasNoCause();
        } finally {
            peer.finish();
        }
    }

    static Stream<Arguments> framesToASupplier() {
        FieldWriter demand = new FieldWriter().section(HELD, 0, 0, 0).values(0, 1);
        demand.section(DEMAND, 0, 0, 0).section(DEMAND, 0, 1, 0);
        byte[] demands = Frames.bytesOf(demand);
        FieldWriter withLineage =
                new FieldWriter().section(HELD, 0, 0, 0).values(3, 1).values(SOME_LINEAGE);
        byte[] unrelated = Frames.bytesOf(withLineage.section(DEMAND, 0, 0, 0));
        byte[] release =
                Frames.bytesOf(new FieldWriter().section(RELEASE, 0, 0, 0).section(DEMAND, 0, 0, 0));
        byte[] sketch = Frames.bytesOf(
                new FieldWriter().section(SKETCH, 0, 0, 0).values(new long[32]).section(SKETCHED, 0, 0, 0));
        byte[] seal = Frames.bytesOf(new FieldWriter()
                .section(SEAL, 0, 1, 0)
                .values(1, 2)
                .section(SYNC, 0, 0, 0)
                .value(1));
        byte[] ack = Frames.bytesOf(new FieldWriter().putLong(0).putInt(10).putLong(Long.MAX_VALUE));
        return Stream.of(
                arguments(ScriptedPeer.hello(), ack, demands, seal),
                arguments(ScriptedPeer.hello(), ack, demands, sketch),
                arguments(ScriptedPeer.hello(), ack, unrelated, release),
                arguments(
                        ScriptedPeer.hello(),
                        ack,
                        demands,
                        Frames.bytesOf(new FieldWriter().section(UNSEAL, 0, 0, 0))));
    }

    /** No demander can change the supplier's rows, or trip it into anything but a named refusal. */
    @MethodSource
    @FuzzTest(maxDuration = FUZZ_TIME)
    void framesToASupplier(
            byte @NotNull [] hello, byte @NotNull [] ack, byte @NotNull [] first, byte @NotNull [] second) {
        ScriptedPeer peer = new ScriptedPeer();
        try {
            peer.table.put(new byte[] {1}, new byte[] {2});
            peer.startSupplier();
            peer.say(FrameType.HELLO, 0, NONE, hello);
            peer.say(FrameType.ACK, 0, NONE, ack);
            peer.say(FrameType.REQUEST, 1, NONE, first);
            peer.say(FrameType.REQUEST, 2, NONE, second);
            assertThat(peer.farewell()).doesNotStartWith("the supplier failed");
            assertThat(peer.table.get(new byte[] {1})).containsExactly(2);
        } finally {
            peer.finish();
        }
    }
}
