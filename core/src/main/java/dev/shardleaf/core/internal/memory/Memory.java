package dev.shardleaf.core.internal.memory;

import java.nio.ByteOrder;

/**
 * Off-heap memory, addressed as a page and an offset into it, in native byte order.
 *
 * <p>The back end is chosen once per JVM, as the one that needs no flag and prints no warning. Because {@link #MEMORY}
 * is a constant, the JIT compiles each call to a direct access. Heap arrays are bounds-checked; offsets into a page
 * are the caller's duty.
 */
public abstract class Memory {
    @SuppressWarnings("ClassInitializationDeadlock") // The back ends are reached only through this field.
    public static final Memory MEMORY =
            // The property is no part of the API: the benchmarks set it to compare the back ends on one JDK.
            Runtime.version().feature() >= 22 && !Boolean.getBoolean("dev.shardleaf.internal.unsafe")
                    ? new SegmentMemory()
                    : new UnsafeMemory();

    public static final boolean LITTLE_ENDIAN = ByteOrder.nativeOrder().equals(ByteOrder.LITTLE_ENDIAN);

    public static final int CHUNK_ALIGNMENT = 4096;

    /** From this size on, glibc maps a block on its own. A smaller one may stay with the process after it is freed. */
    public static final int OWN_MAPPING_BYTES = 32 << 20;

    /** Where huge pages are always on, a smaller chunk in a mapping of its own would take many times its size. */
    private static final int MIN_PADDED_BYTES = 512 << 10;

    private static final boolean LINUX = "Linux".equals(System.getProperty("os.name"));

    /** Memory taken from the system, whose content starts as garbage. */
    public record Chunk(long address, Runnable release) {}

    Memory() {}

    /** Throws {@link OutOfMemoryError} if the system refuses. */
    public abstract Chunk allocate(int bytes);

    /**
     * Returns the alignment to ask for. A back end meets it by padding its request, so a wide one makes the block large enough
     * to go back to the system when it is freed. The padding is never touched, and costs only addresses.
     */
    static int alignmentFor(int bytes) {
        return LINUX && bytes >= MIN_PADDED_BYTES && bytes < OWN_MAPPING_BYTES ? OWN_MAPPING_BYTES : CHUNK_ALIGNMENT;
    }

    public abstract int getUnsignedByte(long page, int offset);

    public abstract void putByte(long page, int offset, int value);

    public abstract int getUnsignedShort(long page, int offset);

    public abstract void putShort(long page, int offset, int value);

    public abstract int getInt(long page, int offset);

    public abstract void putInt(long page, int offset, int value);

    public abstract long getLong(long page, int offset);

    /** Returns what the back end must find before it can read a page. Whoever reads one page many times in a row finds it once. */
    public abstract Object baseOf(long page);

    /** Like {@link #getLong(long, int)}, given the page's {@link #baseOf base}. */
    public abstract long getLong(Object base, long page, int offset);

    public abstract int getInt(Object base, long page, int offset);

    /** Returns eight bytes as a number whose unsigned order is theirs. */
    public final long getLongBigEndian(long page, int offset) {
        return LITTLE_ENDIAN ? Long.reverseBytes(getLong(page, offset)) : getLong(page, offset);
    }

    public abstract void putLong(long page, int offset, long value);

    // Words in heap arrays. Where Unsafe is allowed, a fresh JVM compiles it in a fraction of the time that a VarHandle
    // takes.

    public abstract int getInt(byte[] bytes, int offset);

    public abstract void putInt(byte[] bytes, int offset, int value);

    public abstract long getLong(byte[] bytes, int offset);

    public abstract void putLong(byte[] bytes, int offset, long value);

    public abstract void read(long page, int offset, byte[] target, int targetOffset, int bytes);

    public abstract void write(long page, int offset, byte[] source, int sourceOffset, int bytes);

    /** Moves bytes within a page; the ranges may overlap. */
    public abstract void move(long page, int fromOffset, int toOffset, int bytes);

    public abstract int getIntVolatile(long page, int offset);

    public abstract int getAndSetInt(long page, int offset, int value);

    public abstract boolean compareAndSetInt(long page, int offset, int expected, int value);

    public abstract long getLongAcquire(long page, int offset);

    public abstract void putLongRelease(long page, int offset, long value);

    public abstract boolean compareAndSetLong(long page, int offset, long expected, long value);
}
