package dev.shardleaf.bench.bulk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class BulkRunTest {
    private static final int ENTRIES = 5_000;

    @Test
    void storeThatLosesOverwritesIsCaught() {
        var forgetful = new MapStore() {
            @Override
            public void put(long key, byte[] value) {
                rows.putIfAbsent(key, value.clone());
            }
        };

        assertThatThrownBy(new BulkRun(forgetful, ENTRIES)::scattered).hasMessageContaining("wrong value");
    }

    @Test
    void scanThatSkipsARowIsCaught() throws Exception {
        var skipping = new MapStore() {
            @Override
            public void scan(Visitor visitor) {
                rows.remove(7L);
                super.scan(visitor);
            }
        };

        assertThat(new BulkRun(new MapStore(), ENTRIES).sorted())
                .containsOnlyKeys(BulkRun.LOAD, BulkRun.SCAN, BulkRun.SECOND_LOAD);
        assertThatThrownBy(new BulkRun(skipping, ENTRIES)::sorted).hasMessageContaining("4999 keys");
    }

    private static class MapStore implements BulkStore {
        final Map<Long, byte[]> rows = new HashMap<>();

        @Override
        public void put(long key, byte[] value) {
            rows.put(key, value.clone());
        }

        @Override
        public byte @Nullable [] get(long key) {
            return rows.get(key);
        }

        @Override
        public void scan(Visitor visitor) {
            rows.forEach(visitor::visit);
        }
    }
}
