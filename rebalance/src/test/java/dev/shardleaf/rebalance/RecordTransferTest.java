package dev.shardleaf.rebalance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardleaf.Codecs;
import dev.shardleaf.Store;
import dev.shardleaf.Table;
import dev.shardleaf.TableOptions;
import org.junit.jupiter.api.Test;

/** The shape of a table's records reaches its copies, whichever node is upgraded first. */
class RecordTransferTest extends TwoNodes {
    private record Id(long number) {}

    private record User(String name) {}

    private record Grown(String name, String email) {}

    private record Forked(String name, int age) {}

    private static final Id ID = new Id(1);

    @Test
    void aTableThatATransferCreatesHasTheShape() {
        open(source, Grown.class).put(ID, new Grown("ada", "a@example.com"));
        run(pull());
        assertThatThrownBy(() -> openCopy(User.class)).hasMessageContaining("'email' is missing");
        assertThat(openCopy(Grown.class).get(ID)).isEqualTo(new Grown("ada", "a@example.com"));
    }

    @Test
    void aFollowerLearnsThatItsSupplierWasUpgraded() {
        open(source, User.class);
        Table<Id, User> copy = openCopy(User.class);
        Transfer transfer = run(pull().follow(true));
        open(source, Grown.class).put(ID, new Grown("ada", "a@example.com"));
        transfer.handoff(WAIT);
        assertThat(copy.get(ID)).isEqualTo(new User("ada"));
        assertThatThrownBy(() -> openCopy(Forked.class)).hasMessageContaining("'age' is in the place of 'email'");
        assertThat(openCopy(Grown.class).get(ID)).isEqualTo(new Grown("ada", "a@example.com"));
    }

    @Test
    void anUpgradedCopyTakesOlderRowsAndKeepsItsShape() {
        open(source, User.class).put(ID, new User("ada"));
        Table<Id, Grown> copy = openCopy(Grown.class);
        run(pull());
        assertThat(copy.get(ID)).isEqualTo(new Grown("ada", null));
        assertThatThrownBy(() -> openCopy(User.class)).hasMessageContaining("'email' is missing");
    }

    @Test
    void recordsThatGrewApartAreRefused() {
        open(source, Grown.class);
        openCopy(Forked.class);
        assertThatThrownBy(() -> run(pull())).hasMessageContaining("'age' is in the place of 'email'");
    }

    @Test
    void aFollowerStopsWhenTheRecordsGrowApart() {
        open(source, User.class);
        openCopy(Forked.class);
        Transfer transfer = run(pull().follow(true));
        open(source, Grown.class);
        assertThatThrownBy(() -> transfer.handoff(WAIT)).hasMessageContaining("'age' is in the place of 'email'");
    }

    @Test
    void aLongerKeyIsRefused() {
        source.table(USERS, Codecs.record(Grown.class), Codecs.INT);
        target.table(
                USERS,
                Codecs.record(User.class),
                Codecs.INT,
                TableOptions.defaults().startOwning(false));
        assertThatThrownBy(() -> run(pull())).hasMessageContainingAll("key codec", "'email'");
    }

    private static <R extends Record> Table<Id, R> open(Store store, Class<R> type) {
        return store.table(USERS, Codecs.record(Id.class), Codecs.record(type));
    }

    private <R extends Record> Table<Id, R> openCopy(Class<R> type) {
        return target.table(
                USERS,
                Codecs.record(Id.class),
                Codecs.record(type),
                TableOptions.defaults().startOwning(false));
    }
}
