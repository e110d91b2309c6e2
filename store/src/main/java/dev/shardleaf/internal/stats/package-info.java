/**
 * Collects a store's statistics and its map of pages, and shows the statistics in JMX. Nothing here changes the store.
 */
package dev.shardleaf.internal.stats;
