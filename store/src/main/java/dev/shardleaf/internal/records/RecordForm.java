package dev.shardleaf.internal.records;

import static java.lang.invoke.MethodHandles.empty;
import static java.lang.invoke.MethodHandles.explicitCastArguments;
import static java.lang.invoke.MethodHandles.foldArguments;
import static java.lang.invoke.MethodHandles.guardWithTest;
import static java.lang.invoke.MethodType.methodType;

import dev.shardleaf.internal.encoding.RowEncoder;
import dev.shardleaf.internal.records.RecordParts.Member;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.time.DateTimeException;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads a whole record: its components end to end. Bytes that end early stand for components that are null or zero.
 *
 * <p>Each direction is one method handle. The JVM compiles a handle that is called often as if it were a constant, and so inlines
 * the accessors, the encodings and the constructor into one method.
 */
public final class RecordForm {
    private static final MethodHandle NEW_INPUT = Handles.find(lookup ->
            lookup.findConstructor(EncodedInput.class, methodType(void.class, byte[].class, int.class, int.class)));
    private static final MethodHandle HAS_MORE =
            Handles.find(lookup -> lookup.findVirtual(EncodedInput.class, "hasMore", methodType(boolean.class)));
    private static final MethodHandle CHECK_END = Handles.ofStatic(
            RecordForm.class, "checkEnd", Object.class, Object.class, EncodedInput.class, BooleanSupplier.class);

    private static final ClassValue<RecordForm> FORMS = new ClassValue<>() {
        @Override
        protected RecordForm computeValue(Class<?> type) {
            return new RecordForm(RecordParts.of(type, List.of()));
        }
    };

    private final RecordParts parts;
    private final MethodHandle writer;
    private final MethodHandle reader;

    private RecordForm(RecordParts parts) {
        this.parts = parts;
        writer = parts.writer(RecordForm::markingUnlessBlank)
                .asType(methodType(void.class, RowEncoder.class, Object.class));
        MethodHandle components = parts.reader(each -> guardWithTest(HAS_MORE, each, empty(each.type())))
                .asType(methodType(Object.class, EncodedInput.class));
        reader = MethodHandles.collectArguments(foldArguments(CHECK_END, components), 0, NEW_INPUT);
    }

    /** Throws {@link IllegalArgumentException} unless the type is a record that can be encoded. */
    public static RecordForm of(Class<?> type) {
        return FORMS.get(type);
    }

    public String shape() {
        return parts.shape();
    }

    /** Writes every component, and {@linkplain RowEncoder#mark marks} the end of the last that is neither null nor zero. */
    public void write(RowEncoder out, Object record) {
        try {
            writer.invokeExact(out, record);
        } catch (Throwable e) {
            throw Handles.unchecked(e);
        }
    }

    /** Writes the first components, as {@link #write} would. */
    public void writePrefix(RowEncoder out, List<@Nullable Object> values) {
        List<Member> members = parts.members();
        if (values.size() > members.size()) {
            throw new IllegalArgumentException("A prefix of %d components is too long for %s, which has %d. Give fewer."
                    .formatted(values.size(), parts.type().getName(), members.size()));
        }
        for (int i = 0; i < values.size(); i++) {
            Object value = values.get(i);
            ComponentForm form = members.get(i).form();
            try {
                form.writer().invoke(out, value);
            } catch (ClassCastException | NullPointerException e) {
                throw new IllegalArgumentException(
                        "Component '%s' of %s cannot be %s. Give a value of the type %s."
                                .formatted(members.get(i).name(), parts.type().getName(), value, form.shape()),
                        e);
            } catch (Throwable e) {
                throw Handles.unchecked(e);
            }
        }
    }

    /**
     * Reads a record.
     *
     * @param mayBeLonger says whether bytes after the last component are those of components that were added since
     */
    public Object read(byte[] bytes, int offset, int length, BooleanSupplier mayBeLonger) {
        try {
            return (Object) reader.invokeExact(bytes, offset, length, mayBeLonger);
        } catch (MalformedRecordException | DateTimeException | ArithmeticException e) {
            throw new IllegalArgumentException(
                    "These %d bytes are not a %s: %s. Use the codec that wrote them."
                            .formatted(length, parts.type().getName(), e.getMessage()),
                    e);
        } catch (Throwable e) {
            throw Handles.unchecked(e);
        }
    }

    static Object checkEnd(Object record, EncodedInput in, BooleanSupplier mayBeLonger) {
        if (in.hasMore() && !mayBeLonger.getAsBoolean()) {
            throw new MalformedRecordException("they go on after the last component");
        }
        return record;
    }

    private static MethodHandle markingUnlessBlank(MethodHandle writer) {
        Class<?> type = writer.type().parameterType(1);
        Class<?> wide = !type.isPrimitive()
                ? Object.class
                : type == float.class || type == double.class ? double.class : long.class;
        MethodHandle mark = Handles.ofStatic(RecordForm.class, "markUnlessBlank", void.class, RowEncoder.class, wide);
        return foldArguments(explicitCastArguments(mark, writer.type()), writer);
    }

    static void markUnlessBlank(RowEncoder out, @Nullable Object value) {
        if (value != null) {
            out.mark();
        }
    }

    static void markUnlessBlank(RowEncoder out, long value) {
        if (value != 0) {
            out.mark();
        }
    }

    static void markUnlessBlank(RowEncoder out, double value) {
        markUnlessBlank(out, Double.doubleToRawLongBits(value)); // Minus zero is not blank.
    }
}
