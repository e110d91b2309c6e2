package dev.shardleaf;

/** What a store in a directory has done about a write by the time that the write returns. */
public enum Durability {
    /** The write is synced to the disk, and survives a power cut. Writers who wait at one time share a sync. */
    SYNCED,

    /**
     * The operating system has the write, so it survives a crash of the process. A power cut can lose the writes of the
     * last {@linkplain Store.Builder#syncInterval sync interval}.
     */
    WRITTEN,

    /** The write has its room on the disk. Any crash can lose the writes of the last sync interval. */
    BACKGROUND
}
