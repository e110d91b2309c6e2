package dev.shardleaf.cli.input;

import java.io.IOException;
import java.io.InputStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/**
 * Unzips every member of a gzip file, and refuses whatever else follows. The JDK takes a later member whose header is
 * damaged or cut short for the end of the file, and so drops the rest without a word.
 */
final class Gunzip extends GZIPInputStream {
    private static final int BUFFER_BYTES = 64 << 10;
    private static final int TRAILER_BYTES = 8;

    private final CountingInput zipped;
    private long countAtFill;

    Gunzip(InputStream in) throws IOException {
        this(new CountingInput(in));
    }

    private Gunzip(CountingInput zipped) throws IOException {
        super(zipped, BUFFER_BYTES);
        this.zipped = zipped;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        int count = super.read(target, offset, length);
        if (count < 0 && (bytesPastData() != TRAILER_BYTES || zipped.read() >= 0)) {
            throw new ZipException("what follows the last whole part of the gzip data is not gzip");
        }
        return count;
    }

    /** Has a reader hand over the text that it has before it asks for more, so that damage is reported at its line. */
    @Override
    public int available() {
        return 0;
    }

    @Override
    protected void fill() throws IOException {
        super.fill();
        countAtFill = zipped.count();
    }

    /** Returns how much has been read beyond the compressed data of the last member. */
    private long bytesPastData() {
        return inf.getRemaining() + zipped.count() - countAtFill;
    }
}
