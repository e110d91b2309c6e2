package dev.shardleaf.btree.internal;

import static dev.shardleaf.btree.internal.TestTree.key;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.core.internal.row.RowBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class KeyRangeTest {
    private static final RowBuffer KEYS = TestTree.keys(0, 1, 2, 3, 4, 5, 6);

    @Test
    void holdsItsStartAndNotItsEnd() {
        assertThat(left(new KeyRange(key(2), key(5), false))).containsExactly(2, 3, 4);
        assertThat(left(new KeyRange(key(4), null, true))).containsExactly(4, 5, 6);
        assertThat(left(KeyRange.all())).hasSize(KEYS.size());
        assertThat(new KeyRange(key(2), key(2), false).isEmpty()).isTrue();
    }

    @Test
    void isBoundedOnlyWithBothEnds() {
        assertThat(new KeyRange(key(2), key(5), false).isBounded()).isTrue();
        assertThat(new KeyRange(key(2), null, false).isBounded()).isFalse();
        assertThat(new KeyRange(new byte[0], key(5), false).isBounded()).isFalse();
    }

    @Test
    void aCopyHasTheKeysThatAreLeftInEitherDirectionAndGoesItsOwnWay() {
        var range = new KeyRange(key(1), key(6), false);
        range.advancePast(key(1), Integer.BYTES);
        KeyRange copy = range.copy(true);
        assertThat(left(copy)).containsExactly(2, 3, 4, 5);
        copy.advancePast(key(4), Integer.BYTES);

        assertThat(List.of(range.isDescending(), copy.isDescending())).containsExactly(false, true);
        assertThat(left(range)).containsExactly(2, 3, 4, 5);
        assertThat(left(copy)).containsExactly(2, 3);
        range.exhaust();
        assertThat(left(range.copy(false))).isEmpty();
    }

    @Test
    void aScanThatHasEndedCanGoBackToAKeyInEitherDirection() {
        var ascending = new KeyRange(key(1), key(6), false);
        KeyRange descending = ascending.copy(true);
        for (KeyRange range : List.of(ascending, descending)) {
            range.exhaust();
            range.backTo(KEYS, 3);
        }
        assertThat(left(ascending)).containsExactly(3, 4, 5);
        assertThat(left(descending)).containsExactly(1, 2, 3);
    }

    private static List<Integer> left(KeyRange range) {
        return IntStream.range(0, KEYS.size())
                .filter(row -> range.contains(KEYS, row))
                .boxed()
                .toList();
    }
}
