package java.lang.foreign;

/** A compile-only stub with the signatures of JDK 22. */
public interface MemorySegment {
    static void copy(MemorySegment source, long sourceOffset, MemorySegment target, long targetOffset, long bytes) {}

    static void copy(MemorySegment source, ValueLayout layout, long offset, Object target, int index, int count) {}

    static void copy(Object source, int index, MemorySegment target, ValueLayout layout, long offset, int count) {}

    static MemorySegment ofAddress(long address) {
        throw new UnsupportedOperationException();
    }

    MemorySegment reinterpret(long newSize);

    long address();

    byte get(ValueLayout.OfByte layout, long offset);

    char get(ValueLayout.OfChar layout, long offset);

    int get(ValueLayout.OfInt layout, long offset);

    long get(ValueLayout.OfLong layout, long offset);

    void set(ValueLayout.OfByte layout, long offset, byte value);

    void set(ValueLayout.OfChar layout, long offset, char value);

    void set(ValueLayout.OfInt layout, long offset, int value);

    void set(ValueLayout.OfLong layout, long offset, long value);
}
