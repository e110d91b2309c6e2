/**
 * Rows on the heap, in the one encoding that pages, files and messages use too ({@link RowFormat}), and their order. A {@link RowList} is a
 * {@link RowBuffer}, which owns its bytes, or a {@link RowSelection} of one. {@link SortedRows} readies a batch for an index.
 */
@NullMarked
package dev.shardleaf.core.internal.row;

import org.jspecify.annotations.NullMarked;
