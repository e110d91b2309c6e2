package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A table remembers the shape of its records. */
class RecordShapeTest {
    private record User(String name, int age) {}

    private record Grown(String name, int age, String email, long visits, double score, boolean admin) {}

    private record Forked(String name, int age, String phone) {}

    private static final Grown ADA = new Grown("ada", 36, null, 0, 0, false);

    @TempDir
    Path directory;

    private Store store;

    @BeforeEach
    void open() {
        store = Store.builder().maxMemory(8 << 20).directory(directory).open();
    }

    @AfterEach
    void verifyAndClose() {
        store.verify();
        store.close();
    }

    @Test
    void aValueGainsComponentsAndTheDirectoryRemembersThem() {
        values(User.class).put(1L, new User("ada", 36));
        reopen();
        assertThat(values(Grown.class).get(1L)).isEqualTo(ADA);
        for (int i = 0; i < 2; i++) {
            reopen();
            assertRefused(() -> values(User.class), "component 'email' is missing");
            assertRefused(() -> values(Forked.class), "component 'phone' is in the place of 'email'");
            assertThat(values(Grown.class).get(1L)).isEqualTo(ADA);
            store.checkpoint();
        }
    }

    @Test
    void anOpeningThatIsRefusedStoresNoShape() {
        values(User.class).put(1L, new User("ada", 36));
        assertRefused(() -> store.table("t", Codecs.INT, Codecs.record(Grown.class)), "key codec");
        assertThat(values(User.class).get(1L)).isEqualTo(new User("ada", 36));
    }

    @Test
    void anOldRowMatchesItsValueInAConditionalWrite() {
        values(User.class).put(1L, new User("ada", 36));
        Grown next = new Grown("ada", 37, null, 0, -0.0, false);
        assertThat(values(Grown.class).replace(1L, ADA, next)).isTrue();
        assertThat(values(Grown.class).get(1L)).isEqualTo(next);
    }

    @Test
    void anEarlierHandleKeepsToTheComponentsThatItKnows() {
        Table<Long, User> earlier = values(User.class);
        Table<Long, Grown> later = values(Grown.class);
        later.put(1L, new Grown("ada", 35, "ada@example.com", 3, 1.5, true));
        assertThat(earlier.get(1L)).isEqualTo(new User("ada", 35));
        earlier.put(1L, new User("ada", 36));
        assertThat(later.get(1L)).isEqualTo(ADA);
    }

    @Test
    void bytesReadTheRowsAndCannotPassOffALongerOne() {
        Table<Long, User> users = values(User.class);
        users.put(1L, new User("ada", 0));
        Table<Long, byte[]> raw = store.table("t", Codecs.LONG, Codecs.BYTES);
        assertThat(raw.get(1L)).containsExactly(1, 'a', 'd', 'a', 0, 0);
        raw.put(2L, Codecs.record(Grown.class).toBytes(ADA));
        assertRefused(() -> users.get(2L), "go on after the last component");
        assertRefused(() -> store.table("t", Codecs.LONG, Codecs.STRING), "record(name String, age int)");
    }

    @Test
    void anArrayInAValueHasALengthAndNoEscapes() {
        @SuppressWarnings("ArrayRecordComponent")
        record Blob(byte[] body, int version) {}
        byte[] body = {0, 1, 0};
        values(Blob.class).put(1L, new Blob(body, 0));
        byte[] stored = store.table("t", Codecs.LONG, Codecs.BYTES).get(1L);
        assertThat(stored).containsExactly(1, 0, 1, 0, 0, 0, 3, 0, 1, 0);
        assertThat(values(Blob.class).get(1L).body()).isEqualTo(body);
        assertThat(Codecs.record(Blob.class).fromBytes(stored).body()).isEqualTo(body);
        stored[3] = Byte.MAX_VALUE;
        assertRefused(() -> Codecs.record(Blob.class).fromBytes(stored), "end in the middle");
    }

    @Test
    void theClassMayChangeButNotItsComponents() {
        record Person(String name, int age) {}
        record Renamed(String name, int years) {}
        record Reordered(int age, String name) {}
        record Retyped(String name, Integer age) {}
        record Removed(String name) {}
        record Inserted(String name, String email, int age) {}
        values(User.class).put(1L, new User("ada", 36));
        assertThat(values(Person.class).get(1L)).isEqualTo(new Person("ada", 36));
        assertRefused(() -> values(Renamed.class), "Table 't'", "'years' is in the place of 'age'");
        assertRefused(() -> values(Reordered.class), "'age' is in the place of 'name'");
        assertRefused(() -> values(Retyped.class), "'age' was int and is now Integer");
        assertRefused(() -> values(Removed.class), "'age' is missing");
        assertRefused(() -> values(Inserted.class), "'email' is in the place of 'age'");
    }

    @Test
    void keysAndNestedRecordsCannotGrow() {
        record Team(List<User> users) {}
        record GrownTeam(List<Forked> users) {}
        store.table("keys", Codecs.record(User.class), Codecs.INT);
        assertRefused(
                () -> store.table("keys", Codecs.record(Forked.class), Codecs.INT), "key codec", "'phone' is new");
        values(Team.class);
        assertRefused(() -> values(GrownTeam.class), "'users.phone' is new");
        store.table("parts", twice(User.class), Codecs.INT);
        assertRefused(() -> store.table("parts", twice(Forked.class), Codecs.INT), "'phone' is new");
    }

    @Test
    void anEnumKeepsItsConstants() {
        enum State {
            NEW,
            PAID
        }
        enum Swapped {
            PAID,
            NEW
        }
        enum More {
            NEW,
            PAID,
            SENT
        }
        enum Fewer {
            NEW
        }
        record Order(State state) {}
        record SwappedOrder(Swapped state) {}
        record MoreOrder(More state) {}
        record FewerOrder(Fewer state) {}
        values(Order.class);
        assertRefused(() -> values(SwappedOrder.class), "'state', constant 'PAID' is in the place of 'NEW'");
        assertRefused(() -> values(MoreOrder.class), "constant 'SENT' is new");
        assertRefused(() -> values(FewerOrder.class), "constant 'PAID' is missing");
    }

    private static <R extends Record> Codec<List<R>> twice(Class<R> type) {
        Codec<R> part = Codecs.record(type);
        return Codecs.<List<R>, R, R>composite(List::of, list -> list.get(0), part, list -> list.get(1), part);
    }

    private <R extends Record> Table<Long, R> values(Class<R> type) {
        return store.table("t", Codecs.LONG, Codecs.record(type));
    }

    private void reopen() {
        verifyAndClose();
        open();
    }

    private static void assertRefused(Runnable call, String... words) {
        assertThatIllegalArgumentException().isThrownBy(call::run).withMessageContainingAll(words);
    }
}
