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
import dev.shardleaf.internal.transfer.Mode;
import dev.shardleaf.internal.transfer.TransferStore;
import dev.shardleaf.rebalance.EntryInitializer;
import dev.shardleaf.rebalance.SuppliedRow;
import dev.shardleaf.rebalance.internal.demand.Demander;
import dev.shardleaf.rebalance.internal.demand.DemanderSettings;
import dev.shardleaf.rebalance.internal.supply.Supplier;
import dev.shardleaf.rebalance.internal.supply.SupplierSettings;
import dev.shardleaf.rebalance.internal.wire.ChunkPool;
import dev.shardleaf.rebalance.internal.wire.FrameReader;
import dev.shardleaf.rebalance.internal.wire.FrameType;
import dev.shardleaf.rebalance.internal.wire.Goodbye;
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
 * Every version with protocol 2 must understand both sides of {@code protocol-2.txt}, and refuse both sides of {@code protocol-1.txt}. A
 * side that draws a key cannot take recorded answers to it, so the demander's handoff and the patch are only played live. To record a
 * protocol, set {@code shardleaf.record} to a new file.
 */
class RecordedExchangeTest {
    private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");
    private static final int TIMEOUT_MILLIS = 30_000;
    private static final String REFUSAL =
            "protocol version 1 met version 2; upgrade the older node (Shardleaf 0.1.0 has version 1)";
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
            new SupplierSettings(Token.NONE, TIMEOUT_MILLIS, 1 << 20, 64),
            supplierSide,
            new ChunkPool());
    private final Demander demander = new Demander(
            new TransferStore(target),
            demanderSettings(0x5EED, new BitSet(), RecordedExchangeTest::accepts),
            List.of(demanderSide),
            demanderSide);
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
        replayTo(demanderSide, DEMANDER, this::follow);
        assertThat(states(copiedUsers)).containsOnly(BACKUP);
        checkRows();
        copiedUsers.partition(users.partitionOf(lastId)).own();
        assertThat(copiedUsers.append("later")).isGreaterThan(lastId);
    }

    @Test
    void theSupplierUnderstandsTheRecordedDemander() throws IOException {
        replayTo(supplierSide, SUPPLIER, this::play);
        assertThat(states(users)).containsExactly(RENTING, RENTING, RENTING, OWNING);
    }

    @Test
    void theDemanderRefusesASupplierOfProtocol1() throws IOException {
        demanderSide.machine = demander;
        demanderSide.speak();
        demanderSide.hear(Recording.read("/protocol-1.txt").allSaidBy(SUPPLIER));

        assertThat(farewell(demanderSide.speak())).isEqualTo(new Goodbye(false, REFUSAL));
        assertThatThrownBy(() -> demander.completion().getNow(null)).hasMessageContaining(REFUSAL);
        assertThat(target.tableNames()).containsExactly("users");
        assertThat(states(copiedUsers)).containsOnly(OWNING);
    }

    @Test
    void theSupplierRefusesADemanderOfProtocol1() throws IOException {
        connect(demanderSide, demander);
        supplierSide.hear(Recording.read("/protocol-1.txt").allSaidBy(DEMANDER));

        assertThat(farewell(supplierSide.speak())).isEqualTo(new Goodbye(false, REFUSAL));
        assertThat(vocabulary(SUPPLIER, supplierSide.allSaid())).containsExactly("GOODBYE", "GREETING");
        assertThat(states(users)).containsOnly(OWNING);
    }

    @Test
    void theTwoSidesOfThisVersionPlayAScriptWithEveryKindOfSection() throws IOException {
        Recording recording = new Recording(new ArrayList<>());
        play(step -> talk(step, demanderSide, recording));
        assertThat(states(copiedUsers)).containsExactly(OWNING, OWNING, OWNING, BACKUP);
        assertThatThrownBy(() -> handoff.getNow(null)).hasMessageContaining("Partition 3 of table 'users' was not");
        checkRows();
        assertThat(copiedUsers.append("later")).isGreaterThan(lastId);
        String file = System.getProperty("shardleaf.record");
        if (file != null) {
            recording.write(Path.of(file));
        }

        patchAndLoseTheRefusedPartition(recording);
        assertThat(String.join(" ", vocabulary(SUPPLIER, recording.allSaidBy(SUPPLIER))))
                .isEqualTo(
                        "ACK BEGIN CHANGES CLEAR COMMIT_BEGIN COMMIT_END COMPARE END FAILED GREETING LINEAGE PATCH PROPERTIES"
                                + " RELEASED ROWS SEALED SUPPLY SYNCED WELCOME");
        assertThat(String.join(" ", vocabulary(DEMANDER, recording.allSaidBy(DEMANDER))))
                .isEqualTo("ACK DEMAND GOODBYE HELD HELLO POSITION RELEASE REQUEST SEAL SKETCH SKETCHED SYNC UNSEAL");
    }

    /** These bytes were worked out from the format's description. */
    @Test
    void tablesAreListedAsTheyWere() {
        String list =
                "53484c46020008000000000000000000000000000000000000000000080000008ab2288c720cf632" + "0000000000000000";
        String tables = "53484c460200090000000000000000000000000000000000000000001a00000088b37355bd6925e9"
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
        follow(talk);

        demander.handoff(handoff);
        talk.accept("handoff");

        demander.close();
        talk.accept("goodbye");
    }

    private void follow(Consumer<String> talk) {
        for (long id = 100; id < 116; id++) {
            users.put(id, "user " + id);
            words.put("w" + id, (int) id);
            cleared.put((int) id, new byte[0]);
            if (users.partitionOf(id) == 0) {
                copiedUsers.put(id, "user " + id);
            }
        }
        words.put("k".repeat(256), -1, Table.NEVER);
        connect(demanderSide, demander);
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
    }

    private void patchAndLoseTheRefusedPartition(Recording recording) {
        // A sketch always gives away one row. Of more, it may by chance give none.
        users.removeAll(users.stream()
                .map(Map.Entry::getKey)
                .filter(key -> users.partitionOf(key) == REFUSED)
                .skip(1)
                .toList());
        Side side = new Side();
        DemanderSettings settings = demanderSettings(0xFEED, BitSet.valueOf(new long[] {1 << REFUSED}), null);
        Demander second = new Demander(new TransferStore(target), settings, List.of(side), side);
        connect(side, second);
        talk("patch", side, recording);
        assertThat(rows(copiedUsers.partition(REFUSED).scan()))
                .isEqualTo(rows(users.partition(REFUSED).scan()));
        assertThat(second.progress().rows()).isZero();

        words.changeOptions(options -> options.maxMemory(1 << 20));
        talk("options", side, recording);
        assertThat(target.table("words", Codecs.STRING, Codecs.INT).options().maxMemory())
                .hasValue(1 << 20);

        users.partition(REFUSED).drop();
        talk("drop", side, recording);
        assertThat(second.failures()).containsOnlyKeys(REFUSED);
        assertThat(second.completion()).isCompletedExceptionally();
    }

    private void connect(Side side, Demander machine) {
        supplierSide.machine = supplier;
        supplierSide.receiver = supplier.accept(supplierSide);
        side.machine = machine;
    }

    private void talk(String step, Side demanding, Recording recording) {
        boolean spoke = true;
        while (spoke) {
            spoke = pass(step, DEMANDER, demanding, supplierSide, recording);
            spoke |= pass(step, SUPPLIER, supplierSide, demanding, recording);
        }
    }

    private static void replayTo(Side listener, Speaker role, Consumer<Consumer<String>> script) throws IOException {
        Recording recording = Recording.read("/protocol-2.txt");
        Recording played = new Recording(new ArrayList<>());
        script.accept(step -> {
            listener.speak();
            for (Turn turn : recording.of(step)) {
                played.turns().add(turn);
                if (turn.speaker() != role) {
                    listener.hear(turn.bytes());
                    listener.speak();
                }
            }
        });
        assertThat(vocabulary(role, listener.allSaid())).isEqualTo(vocabulary(role, played.allSaidBy(role)));
    }

    private static Goodbye farewell(byte[] stream) {
        FrameReader frame = FrameReader.forDemander();
        for (ByteBuffer bytes = ByteBuffer.wrap(stream); frame.read(bytes); ) {
            if (frame.type() == FrameType.GOODBYE) {
                return Goodbye.readFrom(frame.fields());
            }
        }
        throw new AssertionError("There was no GOODBYE.");
    }

    private static boolean pass(String step, Speaker speaker, Side from, Side to, Recording recording) {
        byte[] bytes = from.speak();
        if (bytes.length > 0) {
            recording.turns().add(new Turn(step, speaker, HexFormat.of().formatHex(bytes)));
            to.hear(bytes);
        }
        return bytes.length > 0;
    }

    private void checkRows() {
        Table<String, Integer> copiedWords = target.table("words", Codecs.STRING, Codecs.INT);
        assertThat(copiedWords.options()).isEqualTo(WORDS);
        assertThat(rows(copiedWords.scan())).hasSize(16).isEqualTo(rows(words.scan()));
        for (int number = 0; number < REFUSED; number++) {
            assertThat(rows(copiedUsers.partition(number).scan()))
                    .isEqualTo(rows(users.partition(number).scan()));
        }
        assertThat(target.table("cleared", Codecs.INT, Codecs.BYTES).asMap()).containsOnlyKeys(1);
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

    private static boolean accepts(SuppliedRow row) {
        return row.partition() != REFUSED || !row.table().equals("users");
    }

    private static DemanderSettings demanderSettings(long transferId, BitSet partitions, EntryInitializer initializer) {
        return new DemanderSettings(
                transferId,
                List.of("users", "words", "cleared"),
                partitions,
                true,
                Mode.REPLACE,
                Long.MAX_VALUE,
                TIMEOUT_MILLIS,
                Token.NONE,
                initializer,
                Integer.MAX_VALUE);
    }

    private static Store open() {
        return Store.builder()
                .maxMemory(4 << 20)
                .clock(InstantSource.fixed(NOW))
                .open();
    }
}
