/**
 * The bytes that a supplier and a demander exchange. Knows nothing of pages, sockets or threads. Whatever is read here
 * is untrusted: a bad byte ends in a {@link dev.shardleaf.rebalance.internal.wire.WireException}, and in nothing else.
 *
 * <p>{@code docs/wire-format.md} gives the conversation and each frame's layout. The rules for single fields are in
 * {@code FrameType}, {@code SectionKind}, {@code Hello}, {@code Welcome} and {@code Token}. Those that several frames
 * share follow here. All arithmetic wraps at 64 bits.
 *
 * <h2>Rows</h2>
 *
 * <p>A deadline is less than 2<sup>63</sup> - 1. An expired row is supplied, counted and hashed like any other, with
 * its deadline. Its expiry is sent as a removal.
 *
 * <h2>Lineages</h2>
 *
 * <p>A lineage is either no words at all, or an <i>origin</i> followed by 1 to 16 <i>epochs</i>. The origin is random,
 * or a keyed hash of a directory's id. An epoch is three words: a term, a random branch id, and a start. It covers the
 * positions above its start, up to the start of the next epoch. The first position of a new term is its start plus
 * 2<sup>40</sup>.
 *
 * <p>A copy is in the epoch that covers its position. The supplier refuses the copy unless its own lineage has that
 * epoch's branch up to that position, or has the same origin and a greater term. A copy without a lineage needs only a
 * position no greater than the supplier's. A copy in which nothing was ever written accepts another origin too.
 *
 * <h2>The partitioning hash</h2>
 *
 * <pre>{@code
 * G = 0x9E3779B97F4A7C15    M1 = 0xBF58476D1CE4E5B9    M2 = 0x94D049BB133111EB
 *
 * fold(h, word):      s = word * M1;  return rotateLeft(h ^ ((s ^ (s >>> 32)) * M2), 29) * G
 * mix(h):             h = (h ^ (h >>> 30)) * M1;  h = (h ^ (h >>> 27)) * M2;  return h ^ (h >>> 31)
 * hash(bytes, seed):  h = seed + (length + 1) * G
 *                     for each 8 bytes, big-endian, the last padded with zeros:  h = fold(h, word)
 *                     return mix(h)
 * }</pre>
 *
 * <p>The partitioner {@code hash} gives {@code ((hash(key, 0) >>> 32) * partitions) >>> 32}. The partitioner
 * {@code hash-of-first-N-bytes} does the same with at most the key's first N bytes, and {@code hash-of-first-part} with
 * a composite key's first part, without its escapes and terminator. {@code Partition.digest()} is the sum of
 * {@code hash(value, hash(key, 0))} over the rows.
 *
 * <h2>The keyed hash of a row</h2>
 *
 * <p>This hash covers the whole encoded row, under the key sent in {@code SEAL} or {@code COMPARE}. The digest in
 * {@code SEALED} is its sum over the rows. Below, {@code sip(a, b)} is SipHash-1-3 of two words under that key, and
 * {@code pad[i]} is {@code sip(i, -1)}.
 *
 * <ol>
 *   <li>Start with {@code low} as the row's length, and {@code high} as 0. To <i>absorb</i> two words, multiply them as
 *       signed numbers, and add the product's low half to {@code low} and its high half to {@code high}.
 *   <li>While more than 16 bytes are left, read the next 16 as two little-endian words. Eight such pairs form a block.
 *       For pair {@code i} of a block, add {@code pad[2i]} and {@code pad[2i + 1]} to the words, and absorb them.
 *       Before each block but the first, set {@code low} to {@code sip(low, high)} and {@code high} to 0.
 *   <li>Read the row's last 16 bytes as big-endian words, add {@code pad[16]} and {@code pad[17]}, and absorb them. For
 *       a shorter row, the words are its first and its last 8 bytes. For a row of up to 8 bytes, they are the row
 *       padded with zeros, and 0.
 *   <li>For a digest, the hash is {@code sip(low, high)}. For a sketch, it is the XOR of the two halves of the signed
 *       product of {@code low} and {@code high}.
 * </ol>
 *
 * <h2>Sketches</h2>
 *
 * <p>A sketch has four parts of {@code n} cells, where {@code n} is a quarter of the cell count in {@code COMPARE},
 * rounded up. A row with the keyed hash {@code h} is XORed into one cell of each part {@code i}, from 0 to 3. That
 * cell's index is {@code (((h * pow(G, i)) >>> 32) * n) >>> 32}, and the row contributes these words:
 *
 * <pre>{@code
 * 0       h
 * 1       the top 39 bits of (m ^ (m >>> 32)) * G, where m = h * G; 11 zero bits; the key's length in 14 bits
 * 2, ...  the key, 8 bytes to a word, big-endian, padded with zeros
 * }</pre>
 *
 * <p>Cells are sent in order. Each leaves out its trailing key words that are 0, and has the number of the remaining
 * key words in the 11 spare bits. A sketch of more than 2<sup>20</sup> words is sent as no words at all.
 */
@NullMarked
package dev.shardleaf.rebalance.internal.wire;

import org.jspecify.annotations.NullMarked;
