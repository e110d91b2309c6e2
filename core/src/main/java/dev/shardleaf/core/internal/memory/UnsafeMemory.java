package dev.shardleaf.core.internal.memory;

import java.lang.reflect.Field;
import java.util.Objects;
import sun.misc.Unsafe;

/** The back end for JDK 17 to 21. A page is its machine address. */
final class UnsafeMemory extends Memory {
    private static final Unsafe UNSAFE = findUnsafe();
    private static final long BYTES_BASE = Unsafe.ARRAY_BYTE_BASE_OFFSET;

    private static Unsafe findUnsafe() {
        try {
            Field field = Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            return (Unsafe) field.get(null);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(
                    "This JVM has no sun.misc.Unsafe. Use JDK 22 or later, which needs none.", e);
        }
    }

    @Override
    public Chunk allocate(int bytes) {
        long alignment = alignmentFor(bytes);
        long unaligned = UNSAFE.allocateMemory(bytes + alignment);
        return new Chunk((unaligned + alignment - 1) & -alignment, () -> UNSAFE.freeMemory(unaligned));
    }

    @Override
    public int getUnsignedByte(long page, int offset) {
        return UNSAFE.getByte(page + offset) & 0xFF;
    }

    @Override
    public void putByte(long page, int offset, int value) {
        UNSAFE.putByte(page + offset, (byte) value);
    }

    @Override
    public int getUnsignedShort(long page, int offset) {
        return UNSAFE.getChar(page + offset);
    }

    @Override
    public void putShort(long page, int offset, int value) {
        UNSAFE.putChar(page + offset, (char) value);
    }

    @Override
    public int getInt(long page, int offset) {
        return UNSAFE.getInt(page + offset);
    }

    @Override
    public void putInt(long page, int offset, int value) {
        UNSAFE.putInt(page + offset, value);
    }

    @Override
    public long getLong(long page, int offset) {
        return UNSAFE.getLong(page + offset);
    }

    @Override
    public Object baseOf(long page) {
        return this;
    }

    @Override
    public long getLong(Object base, long page, int offset) {
        return getLong(page, offset);
    }

    @Override
    public int getInt(Object base, long page, int offset) {
        return getInt(page, offset);
    }

    @Override
    public void putLong(long page, int offset, long value) {
        UNSAFE.putLong(page + offset, value);
    }

    @Override
    public int getInt(byte[] bytes, int offset) {
        return UNSAFE.getInt(bytes, BYTES_BASE + Objects.checkIndex(offset, bytes.length - (Integer.BYTES - 1)));
    }

    @Override
    public void putInt(byte[] bytes, int offset, int value) {
        UNSAFE.putInt(bytes, BYTES_BASE + Objects.checkIndex(offset, bytes.length - (Integer.BYTES - 1)), value);
    }

    @Override
    public long getLong(byte[] bytes, int offset) {
        return UNSAFE.getLong(bytes, BYTES_BASE + Objects.checkIndex(offset, bytes.length - (Long.BYTES - 1)));
    }

    @Override
    public void putLong(byte[] bytes, int offset, long value) {
        UNSAFE.putLong(bytes, BYTES_BASE + Objects.checkIndex(offset, bytes.length - (Long.BYTES - 1)), value);
    }

    @Override
    public void read(long page, int offset, byte[] target, int targetOffset, int bytes) {
        Objects.checkFromIndexSize(targetOffset, bytes, target.length);
        UNSAFE.copyMemory(null, page + offset, target, BYTES_BASE + targetOffset, bytes);
    }

    @Override
    public void write(long page, int offset, byte[] source, int sourceOffset, int bytes) {
        Objects.checkFromIndexSize(sourceOffset, bytes, source.length);
        UNSAFE.copyMemory(source, BYTES_BASE + sourceOffset, null, page + offset, bytes);
    }

    @Override
    public void move(long page, int fromOffset, int toOffset, int bytes) {
        UNSAFE.copyMemory(page + fromOffset, page + toOffset, bytes);
    }

    @Override
    public int getIntVolatile(long page, int offset) {
        return UNSAFE.getIntVolatile(null, page + offset);
    }

    @Override
    public int getAndSetInt(long page, int offset, int value) {
        return UNSAFE.getAndSetInt(null, page + offset, value);
    }

    @Override
    public boolean compareAndSetInt(long page, int offset, int expected, int value) {
        return UNSAFE.compareAndSwapInt(null, page + offset, expected, value);
    }

    @Override
    public long getLongAcquire(long page, int offset) {
        return UNSAFE.getLongVolatile(null, page + offset);
    }

    @Override
    public void putLongRelease(long page, int offset, long value) {
        UNSAFE.putOrderedLong(null, page + offset, value);
    }

    @Override
    public boolean compareAndSetLong(long page, int offset, long expected, long value) {
        return UNSAFE.compareAndSwapLong(null, page + offset, expected, value);
    }
}
