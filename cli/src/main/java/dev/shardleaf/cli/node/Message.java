package dev.shardleaf.cli.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardleaf.cli.data.KeyValue;

/** One message between the command and a node. Its kind says which of the numbers and the row it uses. */
@SuppressWarnings("ArrayRecordComponent") // Messages are passed along, never compared.
record Message(Kind kind, long[] numbers, KeyValue row) {
    private static final byte[] NO_BYTES = {};
    private static final long[] NO_NUMBERS = {};
    private static final KeyValue NO_ROW = new KeyValue(NO_BYTES, NO_BYTES);

    enum Kind {
        /** In either direction: a row to load, to write or to export. */
        PUT,
        /** In either direction: a key that a writer removed. */
        REMOVE,

        /** To the supplier: the load is over. It answers with its port. */
        SERVE,
        /** To the supplier, which then sends a PUT or a REMOVE for each write that the demander must see too. */
        START_WRITERS,
        /** To the supplier. It answers, after the last such write, with how many writes there were in all. */
        STOP_WRITERS,
        /**
         * To the demander, with the port and 1 if it is to DRAW later. It reports PROGRESS, and answers when every
         * partition has been copied.
         */
        PULL,
        /** To the demander: own the copy. It answers with the transfer's nanoseconds and the rows rolled back. */
        FINISH,
        /** To either node. It answers with a {@link NodeReport}. */
        REPORT,
        /** To the demander. It sends a PUT for each row, and then answers. */
        EXPORT,

        /** To the demander. It sends a DRAWING, and then answers. */
        DRAW,
        /** From the demander: its part of a report, as text. */
        DRAWING,
        /** From a node: the answer to the last request. */
        ANSWER,
        /** From the demander: the rows so far. */
        PROGRESS,
        /** From a node: it ran out of page memory. */
        FULL,
        /** From a node: it failed for another reason, given as text. */
        FAILED
    }

    static Message of(Kind kind, long... numbers) {
        return new Message(kind, numbers, NO_ROW);
    }

    static Message put(KeyValue row) {
        return new Message(Kind.PUT, NO_NUMBERS, row);
    }

    static Message remove(byte[] key) {
        return new Message(Kind.REMOVE, NO_NUMBERS, new KeyValue(key, NO_BYTES));
    }

    static Message text(Kind kind, String text) {
        return new Message(kind, NO_NUMBERS, new KeyValue(NO_BYTES, text.getBytes(UTF_8)));
    }

    String text() {
        return new String(row.value(), UTF_8);
    }
}
