/**
 * The two node processes of a rebalance, and the command's hold on them. A node is a store that obeys
 * messages on its standard input and answers on its standard output; it opens no file, and ends when its input does.
 * The partitions themselves travel from node to node over a loopback socket.
 */
@NullMarked
package dev.shardleaf.cli.node;

import org.jspecify.annotations.NullMarked;
