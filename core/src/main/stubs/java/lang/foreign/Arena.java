package java.lang.foreign;

/** A compile-only stub with the signatures of JDK 22. */
public interface Arena extends AutoCloseable {
    static Arena ofShared() {
        throw new UnsupportedOperationException();
    }

    MemorySegment allocate(long byteSize, long byteAlignment);

    @Override
    void close();
}
