package dev.shardleaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The anomalies of Berenson et al., "A Critique of ANSI SQL Isolation Levels". Snapshot isolation allows only the last. */
class AnomalyTest {
    private final Store store = Store.builder().maxMemory(8 << 20).open();
    private final Table<String, Long> table = store.table("accounts", Codecs.STRING, Codecs.LONG);
    private Transaction first;
    private Transaction second;

    @BeforeEach
    void begin() {
        table.putAll(Map.of("x", 50L, "y", 50L));
        first = store.begin();
        second = store.begin();
    }

    @AfterEach
    void verifyAndClose() {
        first.close();
        second.close();
        store.verify();
        store.close();
    }

    @Test
    void noDirtyWrite() {
        first.put(table, "x", 1L);
        second.put(table, "x", 2L);
        second.put(table, "y", 2L);
        first.put(table, "y", 1L);
        first.commit();
        assertThatThrownBy(second::commit).isInstanceOf(ConflictException.class);
        assertThat(table.getAll(List.of("x", "y"))).containsExactly(1L, 1L);
    }

    @Test
    void noDirtyRead() {
        first.put(table, "x", 1L);
        assertThat(second.get(table, "x")).isEqualTo(50);
        assertThat(table.get("x")).isEqualTo(50);
        first.close();
        assertThat(second.get(table, "x")).isEqualTo(50);
        assertThat(table.get("x")).isEqualTo(50);
    }

    @Test
    void noLostUpdate() {
        first.put(table, "x", valueOf(first, "x") + 1);
        second.put(table, "x", valueOf(second, "x") + 2);
        second.commit();
        assertThatThrownBy(first::commit)
                .isInstanceOf(ConflictException.class)
                .hasMessageContaining("Key x of table 'accounts'");
        assertThat(table.get("x")).isEqualTo(52);
    }

    @Test
    void noLostUpdateOfAPlainWrite() {
        first.put(table, "x", valueOf(first, "x") + 1);
        table.put("x", 70L);
        assertThatThrownBy(first::commit).isInstanceOf(ConflictException.class);
        assertThat(table.get("x")).isEqualTo(70);
    }

    @Test
    void noReadSkew() {
        long x = valueOf(first, "x");
        second.putAll(table, Map.of("x", 10L, "y", 90L));
        second.commit();
        assertThat(x + valueOf(first, "y")).isEqualTo(100);
    }

    @Test
    void noPhantom() {
        Map<String, Long> before = Views.rowsOf(first.scan(table, "a", "zz"));
        second.put(table, "z", 1L);
        second.remove(table, "x");
        second.commit();
        assertThat(Views.rowsOf(first.scan(table, "a", "zz"))).isEqualTo(before).containsOnlyKeys("x", "y");
    }

    @Test
    void writeSkewIsPossible() {
        first.put(table, "x", 50 - (valueOf(first, "x") + valueOf(first, "y")));
        second.put(table, "y", 50 - (valueOf(second, "x") + valueOf(second, "y")));
        first.commit();
        second.commit();
        assertThat(table.getAll(List.of("x", "y"))).containsExactly(-50L, -50L);
    }

    @Test
    void writingBackWhatWasReadPreventsWriteSkew() {
        first.putAll(table, Map.of("x", -50L, "y", valueOf(first, "y")));
        second.put(table, "y", -50L);
        first.commit();
        assertThatThrownBy(second::commit).isInstanceOf(ConflictException.class);
    }

    private long valueOf(Transaction transaction, String key) {
        return Objects.requireNonNull(transaction.get(table, key));
    }
}
