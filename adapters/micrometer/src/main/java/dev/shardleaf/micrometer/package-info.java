/** Shows a store's statistics in Micrometer. Uses the store's public API only. */
package dev.shardleaf.micrometer;
