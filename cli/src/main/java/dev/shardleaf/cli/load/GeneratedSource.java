package dev.shardleaf.cli.load;

import dev.shardleaf.cli.console.Sizes;
import dev.shardleaf.cli.data.KeyValue;
import dev.shardleaf.cli.data.Layout;
import dev.shardleaf.cli.data.Layout.KeyType;
import dev.shardleaf.cli.data.RowSource;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** Rows with the 8-byte keys 0, 1, 2 and so on, and values of random letters. Every run makes the same rows. */
public final class GeneratedSource implements RowSource {
    private static final Layout LAYOUT = Layout.keyAndValue(KeyType.NUMBER);
    private static final int START_CHOICES = 1 << 20;

    private final long entries;
    private final ValueSize valueSize;
    private final SplittableRandom random = new SplittableRandom(1);
    /** Each value is a slice of this, which is far quicker than drawing its every byte. */
    private final byte[] letters;

    private long nextKey;

    public GeneratedSource(long entries, ValueSize valueSize) {
        this.entries = entries;
        this.valueSize = valueSize;
        letters = new byte[START_CHOICES + valueSize.maxBytes()];
        for (int i = 0; i < letters.length; i++) {
            letters[i] = (byte) random.nextInt('a', 'z' + 1);
        }
    }

    @Override
    public String description() {
        return "%s generated entries with values of %s bytes".formatted(Sizes.count(entries), valueSize);
    }

    @Override
    public Layout layout() {
        return LAYOUT;
    }

    @Override
    public long expectedRows() {
        return entries;
    }

    @Override
    public @Nullable KeyValue next() {
        if (nextKey == entries) {
            return null;
        }
        int start = random.nextInt(START_CHOICES);
        int length = random.nextInt(valueSize.minBytes(), valueSize.maxBytes() + 1);
        return new KeyValue(KeyType.encode(nextKey++), Arrays.copyOfRange(letters, start, start + length));
    }

    @Override
    public void close() {}
}
