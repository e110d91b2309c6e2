package dev.shardleaf.rebalance.recorded;

import static dev.shardleaf.PartitionState.BACKUP;
import static dev.shardleaf.PartitionState.OWNING;
import static dev.shardleaf.PartitionState.RENTING;
import static dev.shardleaf.rebalance.recorded.Recording.Speaker.DEMANDER;
import static dev.shardleaf.rebalance.recorded.Recording.Speaker.SUPPLIER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.Codecs;
import dev.shardleaf.Cursor;
import dev.shardleaf.IndexKind;
import dev.shardleaf.PartitionState;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.Timed;
import dev.shardleaf.internal.transfer.TransferStore;
import dev.shardleaf.rebalance.internal.demand.Demander;
import dev.shardleaf.rebalance.internal.demand.DemanderSettings;
import dev.shardleaf.rebalance.internal.supply.Supplier;
import dev.shardleaf.rebalance.internal.supply.SupplierSettings;
import dev.shardleaf.rebalance.internal.wire.ChunkPool;
import dev.shardleaf.rebalance.internal.wire.FrameReader;
import dev.shardleaf.rebalance.internal.wire.FrameType;
import dev.shardleaf.rebalance.internal.wire.Sections;
import dev.shardleaf.rebalance.internal.wire.TableNames;
import dev.shardleaf.rebalance.internal.wire.Token;
import dev.shardleaf.rebalance.recorded.Recording.Speaker;
import dev.shardleaf.rebalance.recorded.Recording.Turn;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * Every version must understand both sides of {@code protocol-1.txt}, which is never written again. It is one transfer
 * that has every kind of section. To record a later protocol beside it, set {@code shardleaf.record} to a new file.
 */
class RecordedExchangeTest {
    private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");
    private static final int TIMEOUT_MILLIS = 30_000;
    private static final int PARTITIONS = 4;
    private static final TableOptions USERS = TableOptions.defaults().partitions(PARTITIONS);
    private static final TableOptions WORDS = USERS.index(IndexKind.HASH)
            .fillFactor(0.8)
            .evictWhenFull(true)
            .timeToLive(Duration.ofDays(1))
            .metadata("wörd,count");

    /** The demander refuses this partition's users, so that its handoff is called off. */
    private static final int REFUSED = PARTITIONS - 1;

    private final Store source = open();
    private final Store target = open();
    private final Table<Long, String> users = source.table("users", Codecs.LONG, Codecs.STRING, USERS);
    private final Table<String, Integer> words = source.table("words", Codecs.STRING, Codecs.INT, WORDS);
    private final Table<Integer, byte[]> cleared = source.table("cleared", Codecs.INT, Codecs.BYTES, USERS);
    private final Table<Long, String> copiedUsers = target.table("users", Codecs.LONG, Codecs.STRING, USERS);
    private final Side supplierSide = new Side();
    private final Side demanderSide = new Side();
    private final Supplier supplier = new Supplier(
            new TransferStore(source),
            new SupplierSettings(Token.NONE, TIMEOUT_MILLIS, 1 << 20),
            supplierSide,
            new ChunkPool());
    private final Demander demander =
            new Demander(new TransferStore(target), demanderSettings(), List.of(demanderSide), demanderSide);
    private final CompletableFuture<Void> handoff = new CompletableFuture<>();
    private long lastId;

    @AfterEach
    void verifyAndClose() {
        supplier.close();
        demander.close();
        try (source;
                target) {
            source.verify();
            target.verify();
        }
    }

    @Test
    void theDemanderUnderstandsTheRecordedSupplier() throws IOException {
        replayTo(demanderSide, DEMANDER);
        checkTarget();
    }

    @Test
    void theSupplierUnderstandsTheRecordedDemander() throws IOException {
        replayTo(supplierSide, SUPPLIER);
        assertThat(states(users)).containsExactly(RENTING, RENTING, RENTING, OWNING);
    }

    @Test
    void theTwoSidesOfThisVersionPlayTheSameScript() throws IOException {
        Recording recording = new Recording(new ArrayList<>());
        play(step -> {
            boolean spoke = true;
            while (spoke) {
                spoke = pass(step, DEMANDER, demanderSide, supplierSide, recording);
                spoke |= pass(step, SUPPLIER, supplierSide, demanderSide, recording);
            }
        });
        checkTarget();
        String file = System.getProperty("shardleaf.record");
        if (file != null) {
            recording.write(Path.of(file));
        }
    }

    @Test
    void theRecordingHasEveryKindOfSection() throws IOException {
        Recording recording = Recording.read("/protocol-1.txt");
        assertThat(String.join(" ", vocabulary(SUPPLIER, recording.allSaidBy(SUPPLIER))))
                .isEqualTo("ACK BEGIN CHANGES CLEAR COMMIT_BEGIN COMMIT_END END GREETING MATCH ROWS SEALED SUPPLY"
                        + " SYNCED WELCOME");
        assertThat(String.join(" ", vocabulary(DEMANDER, recording.allSaidBy(DEMANDER))))
                .isEqualTo("ACK DEMAND GOODBYE HELD HELLO POSITION RELEASE REQUEST SEAL SYNC UNSEAL");
    }

    /** These bytes were worked out from the format's description. */
    @Test
    void tablesAreListedAsTheyWere() {
        String list =
                "53484c46010008000000000000000000000000000000000000000000080000008ab2288c2f7d1d74" + "0000000000000000";
        String tables = "53484c460100090000000000000000000000000000000000000000001a00000088b37355e018ceaf"
                + "000000000200000005000000757365727305000000776f726473";
        source.dropTable("cleared");
        supplierSide.machine = supplier;
        supplierSide.receiver = supplier.accept(supplierSide);
        supplierSide.speak();
        supplierSide.hear(HexFormat.of().parseHex(list));
        assertThat(HexFormat.of().formatHex(supplierSide.speak())).startsWith(tables);

        FrameReader frame = FrameReader.forDemander();
        assertThat(frame.read(ByteBuffer.wrap(HexFormat.of().parseHex(tables)))).isTrue();
        assertThat(frame.fields().getBytes()).isEmpty();
        assertThat(TableNames.readFrom(frame.fields())).containsExactly("users", "words");
    }

    /** Nonces are random, so a handshake with a token cannot be replayed. */
    @Test
    void aTokenIsProvedAsItWas() {
        assertThat(Token.of("sécret").proof(FrameType.HELLO, new byte[] {1, 2}, new byte[] {3, 4}))
                .asHexString()
                .isEqualToIgnoringCase("e4e86329e3ad6fd39a35139f7e3fea20d684ab28506f150bc48bd52ac7b0d00f");
    }

    /** What the two hosts do. After each step, the sides talk until neither has more to say. */
    private void play(Consumer<String> talk) {
        for (long id = 100; id < 116; id++) {
            users.put(id, "user " + id);
            words.put("w" + id, (int) id);
            cleared.put((int) id, new byte[0]);
            if (users.partitionOf(id) == 0) {
                copiedUsers.put(id, "user " + id);
            }
        }
        words.put("k".repeat(256), -1, Table.NEVER);
        supplierSide.machine = supplier;
        supplierSide.receiver = supplier.accept(supplierSide);
        demanderSide.machine = demander;
        talk.accept("copy");

        users.put(100L, "", NOW.plusMillis(1));
        users.remove(101L);
        words.remove("w102");
        for (int row = 0; row < 8; row++) {
            long id = users.append("gone");
            users.remove(id);
            lastId = users.partitionOf(id) == REFUSED ? lastId : id;
        }
        talk.accept("changes");

        source.transact(transaction -> {
            transaction.put(users, 103L, "committed");
            transaction.put(words, "w103", 0);
        });
        talk.accept("commit");

        cleared.clear();
        cleared.put(1, new byte[] {1});
        talk.accept("clear");

        demander.handoff(handoff);
        talk.accept("handoff");

        demander.close();
        talk.accept("goodbye");
    }

    private void replayTo(Side listener, Speaker role) throws IOException {
        Recording recording = Recording.read("/protocol-1.txt");
        play(step -> {
            listener.speak();
            for (Turn turn : recording.of(step)) {
                if (turn.speaker() != role) {
                    listener.hear(turn.bytes());
                    listener.speak();
                }
            }
        });
        assertThat(vocabulary(role, listener.allSaid())).isEqualTo(vocabulary(role, recording.allSaidBy(role)));
    }

    private static boolean pass(String step, Speaker speaker, Side from, Side to, Recording recording) {
        byte[] bytes = from.speak();
        if (bytes.length > 0) {
            recording.turns().add(new Turn(step, speaker, HexFormat.of().formatHex(bytes)));
            to.hear(bytes);
        }
        return bytes.length > 0;
    }

    private void checkTarget() {
        assertThat(states(copiedUsers)).containsExactly(OWNING, OWNING, OWNING, BACKUP);
        assertThatThrownBy(() -> handoff.getNow(null)).hasMessageContaining("Partition 3 of table 'users' was not");

        Table<String, Integer> copiedWords = target.table("words", Codecs.STRING, Codecs.INT);
        assertThat(copiedWords.options()).isEqualTo(WORDS);
        assertThat(rows(copiedWords.scan())).hasSize(16).isEqualTo(rows(words.scan()));
        for (int number = 0; number < REFUSED; number++) {
            assertThat(rows(copiedUsers.partition(number).scan()))
                    .isEqualTo(rows(users.partition(number).scan()));
        }
        assertThat(target.table("cleared", Codecs.INT, Codecs.BYTES).asMap()).containsOnlyKeys(1);
        assertThat(copiedUsers.append("later")).isGreaterThan(lastId);
    }

    /** Returns the names of the frame types and the section kinds in a stream. */
    private static Set<String> vocabulary(Speaker speaker, byte[] stream) {
        Set<String> names = new TreeSet<>();
        FrameReader frame = FrameReader.forDemander();
        for (ByteBuffer bytes = ByteBuffer.wrap(stream); frame.read(bytes); ) {
            names.add(frame.type().name());
            if (frame.type() == FrameType.ACK && speaker == DEMANDER) {
                frame.fields().getLong(); // The last frame sent, the credits and the throttle come before the sections.
                frame.fields().getInt();
                frame.fields().getLong();
            } else if (frame.type() != FrameType.SUPPLY && frame.type() != FrameType.REQUEST) {
                continue;
            }
            for (Sections section = frame.sections(); section.next(); ) {
                names.add(section.kind().name());
            }
        }
        return names;
    }

    private static <K, V> Map<K, Timed<V>> rows(Cursor<K, V> cursor) {
        Map<K, Timed<V>> rows = new HashMap<>();
        while (cursor.next()) {
            rows.put(cursor.key(), new Timed<>(cursor.value(), cursor.deadline()));
        }
        return rows;
    }

    private static List<PartitionState> states(Table<?, ?> table) {
        return IntStream.range(0, PARTITIONS)
                .mapToObj(number -> table.partition(number).state())
                .toList();
    }

    private static DemanderSettings demanderSettings() {
        return new DemanderSettings(
                0x5EED,
                List.of("users", "words", "cleared"),
                new BitSet(),
                true,
                true,
                Long.MAX_VALUE,
                TIMEOUT_MILLIS,
                Token.NONE,
                row -> row.partition() != REFUSED || !row.table().equals("users"),
                Integer.MAX_VALUE);
    }

    private static Store open() {
        return Store.builder()
                .maxMemory(4 << 20)
                .clock(InstantSource.fixed(NOW))
                .open();
    }
}
