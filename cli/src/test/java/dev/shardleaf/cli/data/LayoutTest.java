package dev.shardleaf.cli.data;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.cli.data.Layout.KeyType;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LayoutTest {
    @Test
    void keepsItsStoredForm() {
        var layout = new Layout(List.of("name", "id", "a,\"b\"\n"), true, 1, KeyType.TEXT);
        assertThat(layout.toMetadata())
                .isEqualTo("shardleaf text rows 1; columns 3; key 2\nname,id,\"a,\"\"b\"\"\n\"\n");
        for (Layout each : List.of(
                layout,
                new Layout(List.of(""), true, 0, KeyType.TEXT),
                new Layout(List.of("#", " é ", ""), true, 0, KeyType.TEXT),
                new Layout(Layout.numbers(16_384), false, 9, KeyType.TEXT))) {
            assertThat(Layout.fromMetadata(each.toMetadata())).isEqualTo(each);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "a schema",
                "shardleaf text rows 1; columns 1; key 2\n",
                "shardleaf text rows 1; columns 2; key 1\nid\n"
            })
    void knowsOtherMetadata(String metadata) {
        assertThat(Layout.fromMetadata(metadata)).isNull();
    }
}
