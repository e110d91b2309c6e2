/**
 * What a table is, apart from its rows: its definition, the properties that carry it to a disk or to another node, and the
 * partitioners that every node can find by name. Their names and mappings are kept for good. Touches no page.
 */
@NullMarked
package dev.shardleaf.internal.definition;

import org.jspecify.annotations.NullMarked;
