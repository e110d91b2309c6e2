package dev.shardleaf.cli.input;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.atomic.AtomicLong;

/** Counts the bytes that are read. One thread reads at a time, and any may ask. */
final class CountingInput extends FilterInputStream {
    private final AtomicLong count = new AtomicLong();

    CountingInput(InputStream in) {
        super(in);
    }

    long count() {
        return count.get();
    }

    @Override
    public int read() throws IOException {
        int next = in.read();
        count.addAndGet(next < 0 ? 0 : 1);
        return next;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        int bytes = in.read(target, offset, length);
        count.addAndGet(Math.max(0, bytes));
        return bytes;
    }

    /** Before JDK 23, gzip silently ends after any member at which a pipe happens to have nothing available. */
    @Override
    public int available() {
        return 1;
    }
}
