package dev.shardleaf.rebalance;

import static dev.shardleaf.PartitionState.OWNING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.Codec;
import dev.shardleaf.Codecs;
import dev.shardleaf.Partitioner;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import dev.shardleaf.rebalance.internal.wire.FieldWriter;
import dev.shardleaf.rebalance.internal.wire.FrameType;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Who gets in, and what those who do not are told. */
@Tag("slow")
class DoorTest extends TwoNodes {
    private static void assertRefused(Transfer.Builder transfer, String reason) {
        assertThatThrownBy(transfer::start)
                .isInstanceOf(TransferException.class)
                .hasMessageContaining(reason);
    }

    @Test
    void listensOnLoopbackUnlessGuarded() {
        assertThat(server.address().getAddress().isLoopbackAddress()).isTrue();

        Store closed = Store.builder().open();
        SupplyServer.Builder open = SupplyServer.builder(closed).bind(new InetSocketAddress(0));
        closed.close(); // So that a start which gets past the guard stops there, and never binds that address.
        assertThatIllegalArgumentException().isThrownBy(open::start).withMessageContaining("allowInsecure");
        assertThatIllegalStateException().isThrownBy(open.allowInsecure(true)::start);
        assertThatIllegalStateException().isThrownBy(open.allowInsecure(false).token("secret")::start);

        assertThatThrownBy(SupplyServer.builder(source).bind(server.address())::start)
                .isInstanceOf(TransferException.class)
                .hasMessageContaining("Cannot listen");
    }

    @Test
    void bothSidesNeedTheSameToken() {
        Table<Long, String> users = load(source, 1, 10);
        InetSocketAddress guarded =
                closeLater(SupplyServer.builder(source).token("right").start()).address();

        assertRefused(Transfer.builder(target, guarded, USERS).token("wrong"), "different tokens");
        assertRefused(Transfer.builder(target, guarded, USERS), "Give both the same token");
        assertRefused(pull().token("right"), "different tokens");
        assertThat(target.tableNames()).isEmpty();

        run(Transfer.builder(target, guarded, USERS).token("right"));
        assertSame(users, users(target));
    }

    @Test
    void namesWhatTheSupplierLacks() {
        load(source, 4, 10).partition(2).drop();
        load(source, "orders", 8, 10);

        assertRefused(Transfer.builder(target, server.address(), "nothing"), "no table 'nothing'");
        assertRefused(pull().partitions(4), "no partition 4");
        assertRefused(pull(), "Partition 2 of table 'users' is EVICTED");
        assertRefused(
                Transfer.builder(target, server.address(), USERS, "orders").partitions(0),
                "has 4 partitions and table 'orders' has 8");
        assertThat(target.tableNames()).isEmpty();
    }

    @Test
    void refusesTablesWhoseMetadataOutgrowsAFrameAndKeepsNoSessionForThem() {
        String[] names = new String[9];
        for (int i = 0; i < names.length; i++) {
            names[i] = "table-" + i;
            source.table(
                    names[i],
                    Codecs.LONG,
                    Codecs.STRING,
                    TableOptions.defaults().metadata("m".repeat(60_000)));
        }
        for (int attempt = 0; attempt <= 64; attempt++) { // One more than a server has sessions.
            assertRefused(Transfer.builder(target, server.address(), names), "several transfers");
        }
        run(Transfer.builder(target, server.address(), names[0], names[1]));
    }

    @Test
    void anIncompleteCopyIsNeverSupplied() {
        load(source, 1, 10);
        start(pull().maxBytesPerSecond(1));
        SupplyServer relay = closeLater(SupplyServer.builder(target).start());

        assertRefused(Transfer.builder(newStore(Store.builder()), relay.address(), USERS), "is MOVING");
    }

    @Test
    void namesHowTwoTablesDiffer() {
        load(source, 4, 10);
        TableOptions four = TableOptions.defaults().partitions(4);

        assertThat(states(load(target, 8, 0))).containsOnly(OWNING);
        assertRefused(pull(), "partition count 4 there and 8 here");
        assertThat(states(users(target))).containsOnly(OWNING);

        target.dropTable(USERS);
        target.table(USERS, Codecs.INT, Codecs.STRING, four);
        assertRefused(pull(), "key codec");

        target.dropTable(USERS);
        target.table(USERS, Codecs.LONG, Codecs.STRING, four.partitioner(new ByLastByte()));
        assertRefused(pull(), "partitioner hash there and last byte here");
    }

    @Test
    void whatAUsersCodecWroteDoesNotComeIntoATableOfNumbers() {
        source.table(USERS, Codecs.LONG, Codec.of(Codecs.STRING::toBytes, Codecs.STRING::fromBytes))
                .put(1L, "12345678");
        Table<Long, Long> numbers = target.table(USERS, Codecs.LONG, Codecs.LONG);
        assertRefused(pull(), "value codec of a user's own there and LONG here");
        assertThat(numbers.size()).isZero();
    }

    @Test
    void aTableWithItsOwnPartitionerMustExistFirst() {
        TableOptions options = TableOptions.defaults().partitions(4).partitioner(new ByLastByte());
        Table<Long, String> users = source.table(USERS, Codecs.LONG, Codecs.STRING, options);
        users.put(3L, "three");
        assertRefused(pull(), "create it here with that partitioner first");

        Table<Long, String> copy = target.table(USERS, Codecs.LONG, Codecs.STRING, options);
        run(pull());
        assertSame(users, copy);
    }

    @Test
    void aKeyThatTheDemandersPagesCannotHoldIsNamed() {
        Store largePages = newStore(Store.builder().pageSize(32 << 10));
        largePages.table(USERS, Codecs.BYTES, Codecs.BYTES).put(new byte[2000], new byte[1]);
        SupplyServer supplier = closeLater(SupplyServer.builder(largePages).start());
        Transfer transfer = start(Transfer.builder(target, supplier.address(), USERS));

        assertThatThrownBy(() -> transfer.await(WAIT)).hasMessageContainingAll("key of 2000 bytes", "larger pages");
    }

    @Test
    void badBytesEndOnlyTheirOwnConnection() throws IOException {
        Table<Long, String> users = load(source, 1, 10);
        Transfer follower = run(pull().follow(true));

        assertThat(answerTo(server, new byte[100])).contains("not Shardleaf frames");
        assertThat(answerTo(server, helloWith(4, 3 | 2 << 16))).contains("protocol version 3 met version 2");
        assertThat(answerTo(server, helloWith(24, 1))).contains("1 bytes of rows");
        assertThat(answerTo(server, helloWith(28, -1))).contains("4294967295 bytes of fields");
        assertThat(answerTo(server, helloWith(32, 1))).contains("checksum");
        assertThat(answerTo(server, helloWith(24, 0))).contains("ends in the middle of a field");

        users.put(1L, "still followed");
        follower.await(WAIT);
        assertSame(users, users(target));
        assertThat(follower.progress().resumes()).isZero();
    }

    @Test
    void neitherSideWaitsForEverForAHandshake() throws IOException {
        SupplyServer impatient = closeLater(
                SupplyServer.builder(source).timeout(Duration.ofMillis(50)).start());
        assertThat(answerTo(impatient, new byte[0])).contains("silent for 50 ms");

        ServerSocket mute = closeLater(new ServerSocket(0, 10, InetAddress.getLoopbackAddress()));
        InetSocketAddress address = (InetSocketAddress) mute.getLocalSocketAddress();
        assertRefused(Transfer.builder(target, address, USERS).timeout(Duration.ofMillis(400)), "silent");
    }

    @Test
    void badArgumentsAreRefusedAtOnce() {
        load(source, 1, 0);
        assertThatIllegalArgumentException().isThrownBy(() -> Transfer.builder(target, server.address()));
        assertThatIllegalArgumentException().isThrownBy(() -> Transfer.builder(target, server.address(), "a", "a"));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Transfer.builder(target, server.address(), "a".repeat(1000)));
        assertThatIllegalArgumentException().isThrownBy(() -> pull().partitions());
        assertThatIllegalArgumentException().isThrownBy(() -> pull().partitions(-1));
        assertThatIllegalArgumentException().isThrownBy(() -> pull().maxBytesPerSecond(0));
        assertThatIllegalArgumentException().isThrownBy(() -> pull().timeout(Duration.ZERO));
        assertThatIllegalArgumentException().isThrownBy(() -> pull().token(""));
        assertThatIllegalArgumentException().isThrownBy(() -> server.awaitBackup("nothing", 0, 0, WAIT));
        assertThatIllegalArgumentException().isThrownBy(() -> server.awaitBackup(USERS, 1, 0, WAIT));
        assertThatIllegalStateException().isThrownBy(() -> start(pull()).handoff(WAIT));
    }

    /** An empty HELLO with one int of its header changed, and the header's checksum right. */
    private static byte[] helloWith(int offset, int value) {
        ByteBuffer frame = ByteBuffer.allocate(40).order(ByteOrder.LITTLE_ENDIAN);
        frame.put(new FieldWriter().toFrame(FrameType.HELLO, 0, 0)).putInt(offset, value);
        CRC32C crc = new CRC32C();
        crc.update(frame.array(), 0, 36);
        return frame.putInt(36, (int) crc.getValue()).array();
    }

    /** Returns all that the server says before it closes the connection. */
    private static String answerTo(SupplyServer server, byte[] bytes) throws IOException {
        try (Socket socket =
                new Socket(server.address().getAddress(), server.address().getPort())) {
            socket.getOutputStream().write(bytes);
            return new String(socket.getInputStream().readAllBytes(), StandardCharsets.ISO_8859_1);
        }
    }

    private static final class ByLastByte implements Partitioner {
        @Override
        public String name() {
            return "last byte";
        }

        @Override
        public int partitionOf(byte[] key, int offset, int length, int partitions) {
            return Byte.toUnsignedInt(key[offset + length - 1]) % partitions;
        }
    }
}
