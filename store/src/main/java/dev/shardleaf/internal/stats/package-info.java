/** Takes a store's figures and its map of pages, and shows the figures in JMX. Nothing here changes the store. */
package dev.shardleaf.internal.stats;
