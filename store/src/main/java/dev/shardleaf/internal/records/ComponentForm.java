package dev.shardleaf.internal.records;

import static java.lang.invoke.MethodHandles.empty;
import static java.lang.invoke.MethodHandles.guardWithTest;
import static java.lang.invoke.MethodHandles.insertArguments;
import static java.lang.invoke.MethodType.methodType;

import dev.shardleaf.internal.definition.Shapes;
import dev.shardleaf.internal.encoding.RowEncoder;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.RandomAccess;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How one type is described, written and read. It has no null until it is made {@link #nullable}.
 *
 * @param shape its part of a record's {@linkplain Shapes shape}
 * @param writer takes a {@link RowEncoder} and a value
 * @param reader takes an {@link EncodedInput} and returns a value
 */
record ComponentForm(String shape, MethodHandle writer, MethodHandle reader) {
    private static final int END_OF_LIST = 0;
    private static final int NULL_ELEMENT = 1;
    private static final int ELEMENT = 2;

    private static final MethodHandle WRITE_PRESENCE =
            own("writePresence", boolean.class, RowEncoder.class, Object.class);
    private static final MethodHandle READ_PRESENCE =
            Handles.ofStatic(Scalars.class, "readBoolean", boolean.class, EncodedInput.class);
    private static final MethodHandle WRITE_ENUM = own("writeEnum", void.class, RowEncoder.class, Enum.class);
    private static final MethodHandle READ_ENUM = own("readEnum", Object.class, Object[].class, EncodedInput.class);
    private static final MethodHandle WRITE_LIST =
            own("writeList", void.class, MethodHandle.class, RowEncoder.class, List.class);
    private static final MethodHandle READ_LIST = own("readList", List.class, MethodHandle.class, EncodedInput.class);

    /** Returns the form of one of the {@link Scalars} or of its box, or null for any other type. */
    static @Nullable ComponentForm ofScalar(Class<?> type) {
        Class<?> unboxed = methodType(type).unwrap().returnType();
        for (Method read : Scalars.class.getDeclaredMethods()) {
            if (read.getName().startsWith("read") && read.getReturnType() == unboxed) {
                MethodHandle writer = Handles.ofStatic(Scalars.class, "write", void.class, RowEncoder.class, unboxed);
                return new ComponentForm(type.getSimpleName(), writer, Handles.find(lookup -> lookup.unreflect(read)))
                        .as(type);
            }
        }
        return null;
    }

    static ComponentForm ofEnum(Class<?> type) {
        Object[] constants = type.getEnumConstants();
        String shape = Shapes.ofEnum(
                Stream.of(constants).map(each -> ((Enum<?>) each).name()).toList());
        return new ComponentForm(shape, WRITE_ENUM, READ_ENUM.bindTo(constants)).as(type);
    }

    static ComponentForm ofList(ComponentForm element) {
        ComponentForm erased = element.as(Object.class);
        return new ComponentForm(
                Shapes.ofList(element.shape),
                insertArguments(WRITE_LIST, 0, erased.writer),
                insertArguments(READ_LIST, 0, erased.reader));
    }

    Class<?> type() {
        return reader.type().returnType();
    }

    /** Puts a byte in front that says whether there is a value, unless the type is primitive. */
    ComponentForm nullable() {
        if (type().isPrimitive()) {
            return this;
        }
        MethodHandle isPresent = WRITE_PRESENCE.asType(writer.type().changeReturnType(boolean.class));
        return new ComponentForm(
                shape,
                guardWithTest(isPresent, writer, empty(writer.type())),
                guardWithTest(READ_PRESENCE, reader, empty(reader.type())));
    }

    /** Casts, boxes or unboxes the values. */
    ComponentForm as(Class<?> type) {
        return new ComponentForm(
                shape,
                writer.asType(methodType(void.class, RowEncoder.class, type)),
                reader.asType(methodType(type, EncodedInput.class)));
    }

    static boolean writePresence(RowEncoder out, @Nullable Object value) {
        Scalars.write(out, value != null);
        return value != null;
    }

    @SuppressWarnings("EnumOrdinal") // The shape has the constants in their order.
    static void writeEnum(RowEncoder out, Enum<?> value) {
        out.putShort(value.ordinal());
    }

    static Object readEnum(Object[] constants, EncodedInput in) {
        int ordinal = in.getShort();
        if (ordinal >= constants.length) {
            throw new MalformedRecordException(
                    "an enum of " + constants.length + " constants has no number " + ordinal);
        }
        return constants[ordinal];
    }

    static void writeList(MethodHandle writer, RowEncoder out, List<?> list) throws Throwable {
        Iterator<?> linked = list instanceof RandomAccess ? null : list.iterator();
        for (int i = 0, size = list.size(); i < size; i++) {
            Object element = linked == null ? list.get(i) : linked.next();
            out.putByte(element == null ? NULL_ELEMENT : ELEMENT);
            if (element != null) {
                writer.invokeExact(out, element);
            }
        }
        out.putByte(END_OF_LIST);
    }

    static List<?> readList(MethodHandle reader, EncodedInput in) throws Throwable {
        List<@Nullable Object> list = new ArrayList<>();
        for (int tag = in.getTag(ELEMENT + 1); tag != END_OF_LIST; tag = in.getTag(ELEMENT + 1)) {
            list.add(tag == NULL_ELEMENT ? null : (Object) reader.invokeExact(in));
        }
        return Collections.unmodifiableList(list);
    }

    private static MethodHandle own(String name, Class<?> result, Class<?>... parameters) {
        return Handles.ofStatic(ComponentForm.class, name, result, parameters);
    }
}
