/**
 * What a table is apart from its rows: its definition, the properties that carry that definition to a disk or to
 * another node, and the partitioners that every node can find by name. The names of these properties and partitioners
 * are stored and sent, so neither they nor their meanings may ever change. Nothing here touches a page.
 */
@NullMarked
package dev.shardleaf.internal.definition;

import org.jspecify.annotations.NullMarked;
