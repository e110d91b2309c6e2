package dev.shardleaf.kafka;

import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.zip.CRC32C;
import org.apache.kafka.streams.KeyValue;
import org.jspecify.annotations.Nullable;

/**
 * The format of {@code rows.log} and {@code rows.next}, which {@link RowLog} writes. Later versions must be able to
 * read it. A file is a sequence of checksummed blocks, of which the first is a {@link #HEAD}. Numbers are big-endian,
 * sizes are in bytes, and strings are as {@link java.io.DataOutput#writeUTF} writes them.
 *
 * <pre>
 * 0             4                           8      9
 * | body length | CRC32C of type and body   | type | body |
 * </pre>
 *
 * <p>The constants below are the types, and describe their bodies. Files are accessed through {@link RandomAccessFile},
 * because an interrupt would close a channel.
 */
final class LogBlocks {
    /**
     * The format's version, which is 1 (4 bytes); the store's kind as the string {@code PLAIN}, {@code TIMESTAMPED} or
     * {@code WITH_HEADERS}; and a number (8). In {@code rows.log} that number is a {@link LogExtent}. In
     * {@code rows.next} it is the length that {@code rows.log} had when the rewrite began.
     */
    static final byte HEAD = 1;
    /** For each row: the key's length (4), the value's length or -1 for a removal (4), the key and the value. */
    static final byte ROWS = 2;
    /**
     * Commits all rows before it. It has the changelog offsets and then the position (see {@link CommittedOffsets}).
     * Each is a count (4) and, for each item, a topic, a partition (4) and an offset (8).
     */
    static final byte COMMIT = 3;
    /** A {@link #COMMIT} during a rewrite. It counts only in {@code rows.next}, after an intact {@code rows.log}. */
    static final byte COMMIT_WITH_OLDER = 4;
    /** Has no body, and means that no earlier commit counts. */
    static final byte REVOCATION = 5;

    private static final int CHECKSUM = Integer.BYTES;
    private static final int TYPE = CHECKSUM + Integer.BYTES;
    private static final int BODY = TYPE + 1;
    private static final int USUAL_BYTES = 64 << 10;
    /** More than the largest row, so that a damaged length cannot ask for much heap. */
    private static final int MAX_BODY_BYTES = 32 << 20;

    private LogBlocks() {}

    private static int checksum(byte[] block, int end) {
        CRC32C crc = new CRC32C();
        crc.update(block, TYPE, end - TYPE);
        return (int) crc.getValue();
    }

    /** Fills in the bytes before a block's body. */
    private static void frame(byte[] block, int end, byte type) {
        ByteBuffer.wrap(block).putInt(0, end - BODY).put(TYPE, type).putInt(CHECKSUM, checksum(block, end));
    }

    private static @Nullable Object keyOf(Path file) throws IOException {
        return Files.readAttributes(file, BasicFileAttributes.class).fileKey();
    }

    /** Appends blocks to a file. Rows wait on the heap until they fill one, or another block follows them. */
    static final class Writer implements Closeable {
        private final RandomAccessFile file;
        private final @Nullable Object fileKey;
        private ByteBuffer block = ByteBuffer.allocate(USUAL_BYTES).position(BODY);
        private long length;

        /** Opens a file that exists, and cuts it to this length. */
        Writer(Path path, long length) throws IOException {
            this.fileKey = keyOf(path);
            this.file = new RandomAccessFile(path.toFile(), "rw");
            this.length = length;
            try {
                if (file.length() > length) {
                    file.setLength(length);
                    sync(); // Or a power cut could leave old blocks behind new ones.
                }
                file.seek(length);
            } catch (IOException e) {
                file.close();
                throw e;
            }
        }

        /** Returns the file's length, without the rows that wait. */
        long length() {
            return length;
        }

        /** Returns the bytes that the row takes. */
        int addRow(byte[] key, byte @Nullable [] value) throws IOException {
            int rowBytes = 2 * Integer.BYTES + key.length + (value == null ? 0 : value.length);
            if (rowBytes > MAX_BODY_BYTES) {
                return 0; // Only the removal of a key that is too long to have had a row.
            }
            if (rowBytes > block.remaining()) {
                flushRows();
                reserve(rowBytes);
            }
            block.putInt(key.length).putInt(value == null ? -1 : value.length).put(key);
            if (value != null) {
                block.put(value);
            }
            return rowBytes;
        }

        void addBlock(byte type, byte[] body) throws IOException {
            flushRows();
            reserve(body.length);
            block.put(body);
            write(type);
        }

        /** Overwrites the head with one of the same length. It lies in one sector, so a power cut leaves one or the other. */
        void replaceHead(byte[] body) throws IOException {
            ByteBuffer head =
                    ByteBuffer.allocate(BODY + body.length).position(BODY).put(body);
            frame(head.array(), head.capacity(), HEAD);
            file.seek(0);
            file.write(head.array());
            file.seek(length);
        }

        /** Throws unless the path leads to this file. The system takes writes to a deleted file, and then drops them. */
        void checkIsAt(Path path) throws IOException {
            if (Files.notExists(path) || !Objects.equals(fileKey, keyOf(path))) {
                throw new IOException(path + " was deleted or replaced while the store was open");
            }
        }

        void flushRows() throws IOException {
            if (block.position() > BODY) {
                write(ROWS);
            }
        }

        void sync() throws IOException {
            file.getFD().sync();
        }

        @Override
        public void close() throws IOException {
            file.close();
        }

        private void reserve(int bodyBytes) {
            if (bodyBytes > block.remaining()) {
                block = ByteBuffer.allocate(BODY + bodyBytes).position(BODY);
            }
        }

        private void write(byte type) throws IOException {
            int end = block.position();
            frame(block.array(), end, type);
            file.write(block.array(), 0, end);
            length += end;
            block = (block.capacity() > USUAL_BYTES ? ByteBuffer.allocate(USUAL_BYTES) : block).position(BODY);
        }
    }

    /** Reads a file's blocks, up to the first that is cut off or damaged. */
    static final class Reader implements Closeable {
        private final RandomAccessFile file;
        private final long length;
        private ByteBuffer block = ByteBuffer.allocate(USUAL_BYTES);
        private long end;

        Reader(Path path) throws IOException {
            this.length = Files.size(path);
            this.file = new RandomAccessFile(path.toFile(), "r");
        }

        /** Moves to the next block. After it returns false, only {@link #end} and {@link #isIntact} may be called. */
        boolean next() throws IOException {
            if (length - end < BODY) {
                return false;
            }
            file.readFully(block.clear().array(), 0, BODY);
            int bodyBytes = block.getInt(0);
            if (bodyBytes < 0 || bodyBytes > Math.min(MAX_BODY_BYTES, length - end - BODY)) {
                return false;
            }
            if (BODY + bodyBytes > block.capacity()) {
                block = ByteBuffer.allocate(BODY + bodyBytes).put(block.array(), 0, BODY);
            }
            file.readFully(block.array(), BODY, bodyBytes);
            if (block.getInt(CHECKSUM) != checksum(block.array(), BODY + bodyBytes)) {
                return false;
            }
            block.limit(BODY + bodyBytes).position(BODY);
            end += BODY + bodyBytes;
            return true;
        }

        byte type() {
            return block.get(TYPE);
        }

        DataInputStream body() {
            return new DataInputStream(new ByteArrayInputStream(block.array(), BODY, block.limit() - BODY));
        }

        List<KeyValue<byte[], byte[]>> rows() {
            List<KeyValue<byte[], byte[]>> rows = new ArrayList<>();
            while (block.hasRemaining()) {
                int keyBytes = block.getInt();
                int valueBytes = block.getInt();
                rows.add(KeyValue.pair(take(keyBytes), valueBytes < 0 ? null : take(valueBytes)));
            }
            return rows;
        }

        /** Returns where the last good block ends. */
        long end() {
            return end;
        }

        boolean isIntact() {
            return end == length;
        }

        @Override
        public void close() throws IOException {
            file.close();
        }

        private byte[] take(int count) {
            byte[] bytes = new byte[count];
            block.get(bytes);
            return bytes;
        }
    }
}
