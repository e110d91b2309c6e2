package dev.shardleaf.internal.partition;

import dev.shardleaf.core.internal.page.PagePool;
import dev.shardleaf.internal.journal.Journal;
import dev.shardleaf.internal.versions.Snapshots;

/** What all the tables of one store share. */
public record StoreParts(
        PagePool pool,
        Journal journal,
        Snapshots snapshots,
        Expiry expiry,
        Eviction eviction,
        PagePartitions pagePartitions,
        RoomSource room) {}
