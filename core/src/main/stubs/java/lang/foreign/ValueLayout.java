package java.lang.foreign;

import java.lang.invoke.VarHandle;

/** A compile-only stub with the signatures of JDK 22. Null is no constant, so uses link to the real fields. */
public interface ValueLayout {
    OfByte JAVA_BYTE = null;
    OfChar JAVA_CHAR_UNALIGNED = null;
    OfInt JAVA_INT = null;
    OfInt JAVA_INT_UNALIGNED = null;
    OfLong JAVA_LONG = null;
    OfLong JAVA_LONG_UNALIGNED = null;

    VarHandle varHandle();

    interface OfByte extends ValueLayout {}

    interface OfChar extends ValueLayout {}

    interface OfInt extends ValueLayout {}

    interface OfLong extends ValueLayout {}
}
