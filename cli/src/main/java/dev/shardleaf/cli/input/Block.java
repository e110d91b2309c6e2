package dev.shardleaf.cli.input;

/**
 * Whole records of a file, at the start of an array, and how to read them.
 *
 * @param unendedLine the line on which the file's last record starts, if that is here and has no line end; or else 0
 */
@SuppressWarnings("ArrayRecordComponent") // Blocks are never compared.
record Block(char[] chars, int length, long firstLine, int lineBreaks, long unendedLine, Dialect dialect) {
    Block copyInto(char[] target) {
        System.arraycopy(chars, 0, target, 0, length);
        return new Block(target, length, firstLine, lineBreaks, unendedLine, dialect);
    }
}
