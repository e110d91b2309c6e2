package dev.shardleaf.kafka;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.internals.ManagedKeyValueIterator;
import org.jspecify.annotations.Nullable;

/**
 * A store's open iterators, each of which shows the rows as they were when it was opened, as RocksDB's do.
 *
 * <p>Before a key changes, every iterator that has yet to reach it saves its value on the heap, and later merges what it
 * saved into its scan. So the usual loop, which changes the row that it has just read, saves nothing. A snapshot of the
 * Shardleaf store would make the writers of all tasks pay for one iterator.
 */
final class Iterators {
    private static final byte[] ABSENT = {};

    private final Object monitor;
    private final String storeName;
    private final Rows rows;
    private final Failures failures;
    private final List<Frozen> unfinished = new ArrayList<>();
    private boolean storeClosed;

    /** The monitor is the one that callers of this class hold; iterators take it by themselves. */
    Iterators(Object monitor, String storeName, Rows rows, Failures failures) {
        this.monitor = monitor;
        this.storeName = storeName;
        this.rows = rows;
        this.failures = failures;
    }

    KeyValueIterator<Bytes, byte[]> open(Span span) {
        Frozen iterator = new Frozen(span);
        unfinished.add(iterator);
        return iterator;
    }

    boolean areAnyOpen() {
        return !unfinished.isEmpty();
    }

    void beforeChangeOf(byte[] key) {
        for (int i = 0; i < unfinished.size(); i++) {
            unfinished.get(i).save(key);
        }
    }

    void closeAll() {
        storeClosed = true;
        List.copyOf(unfinished).forEach(Frozen::finish);
    }

    /** Kafka's adapter from plain to timestamped values casts a query's iterator to the managed kind. */
    private final class Frozen implements ManagedKeyValueIterator<Bytes, byte[]> {
        private final Span span;
        private final SpanScan scan;
        private final NavigableMap<byte[], byte[]> saved;
        /** The scan's first row past {@link #passed}, if it has been read. */
        private @Nullable KeyValue<Bytes, byte[]> scanned;
        /** The last key that was chosen or skipped. No change up to here can show any more. */
        private byte @Nullable [] passed;

        private @Nullable KeyValue<Bytes, byte[]> chosen;
        private @Nullable Runnable onClose;
        private boolean finished;
        private boolean closed;

        Frozen(Span span) {
            this.span = span;
            this.scan = rows.scan(span);
            this.saved = new TreeMap<>(span::compare);
        }

        @Override
        public boolean hasNext() {
            synchronized (monitor) {
                if (closed) {
                    throw new InvalidStateStoreException(
                            "This iterator of store '%s' is closed. Open another.".formatted(storeName));
                }
                if (storeClosed) {
                    failures.checkReadable();
                    throw failures.closed(
                            "Store '%s' has closed under this iterator; its task may have moved. Look the store up again."
                                    .formatted(storeName));
                }
                while (chosen == null && !finished) {
                    step();
                }
                return chosen != null;
            }
        }

        @Override
        public KeyValue<Bytes, byte[]> next() {
            synchronized (monitor) {
                KeyValue<Bytes, byte[]> row = peek();
                chosen = null;
                return row;
            }
        }

        @Override
        public Bytes peekNextKey() {
            synchronized (monitor) {
                return peek().key;
            }
        }

        @Override
        public void onClose(Runnable callback) {
            synchronized (monitor) {
                onClose = callback;
            }
        }

        @Override
        public void close() {
            synchronized (monitor) {
                if (!closed) {
                    closed = true;
                    finish();
                    if (onClose != null) {
                        onClose.run();
                    }
                }
            }
        }

        void save(byte[] key) {
            if ((passed == null || span.compare(passed, key) < 0) && span.contains(key) && !saved.containsKey(key)) {
                saved.put(key.clone(), Objects.requireNonNullElse(rows.get(key), ABSENT));
            }
        }

        void finish() {
            finished = true;
            saved.clear();
            unfinished.remove(this);
        }

        private KeyValue<Bytes, byte[]> peek() {
            if (!hasNext()) {
                throw new NoSuchElementException("The iterator has no more rows. Ask hasNext() first.");
            }
            return Objects.requireNonNull(chosen);
        }

        /** Passes one key: the scan's next or the first saved one, and if they are the same, with its saved value. */
        private void step() {
            KeyValue<Bytes, byte[]> current = scanned != null ? scanned : scan.next();
            scanned = null;
            if (saved.isEmpty() && current == null) {
                finish();
            } else if (current != null && (saved.isEmpty() || span.compare(current.key.get(), saved.firstKey()) < 0)) {
                passed = current.key.get();
                chosen = current;
            } else {
                Map.Entry<byte[], byte[]> old = saved.pollFirstEntry();
                passed = old.getKey();
                chosen = old.getValue() == ABSENT ? null : KeyValue.pair(Bytes.wrap(passed), old.getValue());
                scanned = current == null || Arrays.equals(current.key.get(), passed) ? null : current;
            }
        }
    }
}
