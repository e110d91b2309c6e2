package dev.shardleaf.core.internal.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_CHAR_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Array;
import java.nio.ByteOrder;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * The back end for JDK 22 and later. A segment over raw addresses would print a warning, so a page is the number of
 * its chunk's segment in the high half, and its offset in that segment in the low half. Each access then finds its segment
 * and checks it. Where the host has enabled native access there is no warning, so a page is its machine address in one
 * constant segment, whose checks the JIT drops.
 */
final class SegmentMemory extends Memory {
    private static final int MAX_CHUNKS = 1 << 18;
    private static final @Nullable MemorySegment ALL_ADDRESSES =
            hasNativeAccess() ? MemorySegment.ofAddress(0).reinterpret(Long.MAX_VALUE) : null;
    private static final MemorySegment[] SEGMENTS = newSegments(ALL_ADDRESSES == null ? MAX_CHUNKS : 0);
    private static final VarHandle INT = JAVA_INT.varHandle();
    private static final VarHandle LONG = JAVA_LONG.varHandle();
    private static final VarHandle INT_IN_ARRAY =
            MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.nativeOrder());
    private static final VarHandle LONG_IN_ARRAY =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

    private final BitSet numbersInUse = new BitSet();

    @Override
    public Chunk allocate(int bytes) {
        Arena arena = Arena.ofShared();
        try {
            MemorySegment segment = arena.allocate(bytes, alignmentFor(bytes));
            if (ALL_ADDRESSES != null) {
                return new Chunk(segment.address(), arena::close);
            }
            int number = register(segment);
            return new Chunk((long) number << Integer.SIZE, () -> release(number, arena));
        } catch (OutOfMemoryError e) {
            arena.close();
            throw e;
        }
    }

    /** Its elements have the very class of a chunk's segment, which spares each access a check of that. */
    private static MemorySegment[] newSegments(int length) {
        try (Arena arena = Arena.ofShared()) {
            return (MemorySegment[]) Array.newInstance(arena.allocate(1, 1).getClass(), length);
        }
    }

    /** The method came with JDK 22, and no stub can add one to a class of Java 17. */
    private static boolean hasNativeAccess() {
        try {
            return (boolean) Module.class.getMethod("isNativeAccessEnabled").invoke(SegmentMemory.class.getModule());
        } catch (ReflectiveOperationException e) {
            return false;
        }
    }

    private synchronized int register(MemorySegment segment) {
        int number = numbersInUse.nextClearBit(1); // The address 0 stands for no page.
        if (number == MAX_CHUNKS) {
            throw new OutOfMemoryError("this JVM already holds " + MAX_CHUNKS + " chunks");
        }
        numbersInUse.set(number);
        SEGMENTS[number] = segment;
        return number;
    }

    private synchronized void release(int number, Arena arena) {
        arena.close();
        numbersInUse.clear(number);
    }

    private static MemorySegment segment(long page) {
        return ALL_ADDRESSES != null ? ALL_ADDRESSES : SEGMENTS[(int) (page >>> Integer.SIZE) & (MAX_CHUNKS - 1)];
    }

    private static long at(long page, int offset) {
        return (ALL_ADDRESSES != null ? page : (long) (int) page) + offset;
    }

    @Override
    public int getUnsignedByte(long page, int offset) {
        return segment(page).get(JAVA_BYTE, at(page, offset)) & 0xFF;
    }

    @Override
    public void putByte(long page, int offset, int value) {
        segment(page).set(JAVA_BYTE, at(page, offset), (byte) value);
    }

    @Override
    public int getUnsignedShort(long page, int offset) {
        return segment(page).get(JAVA_CHAR_UNALIGNED, at(page, offset));
    }

    @Override
    public void putShort(long page, int offset, int value) {
        segment(page).set(JAVA_CHAR_UNALIGNED, at(page, offset), (char) value);
    }

    @Override
    public int getInt(long page, int offset) {
        return segment(page).get(JAVA_INT_UNALIGNED, at(page, offset));
    }

    @Override
    public void putInt(long page, int offset, int value) {
        segment(page).set(JAVA_INT_UNALIGNED, at(page, offset), value);
    }

    @Override
    public long getLong(long page, int offset) {
        return segment(page).get(JAVA_LONG_UNALIGNED, at(page, offset));
    }

    @Override
    public Object baseOf(long page) {
        return segment(page);
    }

    @Override
    public long getLong(Object base, long page, int offset) {
        return ((MemorySegment) base).get(JAVA_LONG_UNALIGNED, at(page, offset));
    }

    @Override
    public int getInt(Object base, long page, int offset) {
        return ((MemorySegment) base).get(JAVA_INT_UNALIGNED, at(page, offset));
    }

    @Override
    public void putLong(long page, int offset, long value) {
        segment(page).set(JAVA_LONG_UNALIGNED, at(page, offset), value);
    }

    @Override
    public int getInt(byte[] bytes, int offset) {
        return (int) INT_IN_ARRAY.get(bytes, offset);
    }

    @Override
    public void putInt(byte[] bytes, int offset, int value) {
        INT_IN_ARRAY.set(bytes, offset, value);
    }

    @Override
    public long getLong(byte[] bytes, int offset) {
        return (long) LONG_IN_ARRAY.get(bytes, offset);
    }

    @Override
    public void putLong(byte[] bytes, int offset, long value) {
        LONG_IN_ARRAY.set(bytes, offset, value);
    }

    @Override
    public void read(long page, int offset, byte[] target, int targetOffset, int bytes) {
        MemorySegment.copy(segment(page), JAVA_BYTE, at(page, offset), target, targetOffset, bytes);
    }

    @Override
    public void write(long page, int offset, byte[] source, int sourceOffset, int bytes) {
        MemorySegment.copy(source, sourceOffset, segment(page), JAVA_BYTE, at(page, offset), bytes);
    }

    @Override
    public void move(long page, int fromOffset, int toOffset, int bytes) {
        MemorySegment.copy(segment(page), at(page, fromOffset), segment(page), at(page, toOffset), bytes);
    }

    @Override
    public int getIntVolatile(long page, int offset) {
        return (int) INT.getVolatile(segment(page), at(page, offset));
    }

    @Override
    public int getAndSetInt(long page, int offset, int value) {
        return (int) INT.getAndSet(segment(page), at(page, offset), value);
    }

    @Override
    public boolean compareAndSetInt(long page, int offset, int expected, int value) {
        return INT.compareAndSet(segment(page), at(page, offset), expected, value);
    }

    @Override
    public long getLongAcquire(long page, int offset) {
        return (long) LONG.getAcquire(segment(page), at(page, offset));
    }

    @Override
    public void putLongRelease(long page, int offset, long value) {
        LONG.setRelease(segment(page), at(page, offset), value);
    }

    @Override
    public boolean compareAndSetLong(long page, int offset, long expected, long value) {
        return LONG.compareAndSet(segment(page), at(page, offset), expected, value);
    }
}
