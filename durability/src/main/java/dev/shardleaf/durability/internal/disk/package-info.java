/** The file system, behind an interface, so that a test can put one that fails or loses power in its place. */
package dev.shardleaf.durability.internal.disk;
