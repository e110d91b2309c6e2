package dev.shardleaf.internal.records;

import static java.lang.invoke.MethodHandles.catchException;
import static java.lang.invoke.MethodHandles.empty;
import static java.lang.invoke.MethodHandles.filterArguments;
import static java.lang.invoke.MethodHandles.foldArguments;
import static java.lang.invoke.MethodHandles.permuteArguments;
import static java.lang.invoke.MethodType.methodType;

import dev.shardleaf.internal.definition.Shapes;
import dev.shardleaf.internal.encoding.RowEncoder;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A record class taken apart: its constructor, and the accessor and the form of each component. */
record RecordParts(Class<?> type, String shape, MethodHandle constructor, List<Member> members) {
    /** A method handle has at most 255 slots for arguments, and composing takes a few. */
    private static final int MAX_SLOTS = 250;

    private static final MethodHandle REFUSED =
            Handles.ofStatic(RecordParts.class, "refused", Object.class, Class.class, RuntimeException.class);

    record Member(String name, MethodHandle accessor, ComponentForm form) {}

    /**
     * Inspects a record, and those in it.
     *
     * @param enclosing the records that it is a component of
     * @throws IllegalArgumentException if it cannot be encoded
     */
    static RecordParts of(Class<?> type, List<Class<?>> enclosing) {
        if (!type.isRecord()) {
            throw new IllegalArgumentException(
                    "%s is not a record. Make it one, or write a Codec for it.".formatted(type.getName()));
        }
        if (enclosing.contains(type)) {
            throw new IllegalArgumentException(
                    "Record %s contains itself. Refer to the inner one by its key, or write a Codec for it."
                            .formatted(type.getName()));
        }
        RecordComponent[] components = type.getRecordComponents();
        Class<?>[] types = Stream.of(components).map(RecordComponent::getType).toArray(Class<?>[]::new);
        checkSlots(type, types);
        List<Class<?>> path = new ArrayList<>(enclosing);
        path.add(type);
        List<Member> members = new ArrayList<>();
        for (RecordComponent component : components) {
            members.add(new Member(
                    component.getName(),
                    Handles.find(lookup -> lookup.unreflect(opened(type, component.getAccessor()))),
                    formOf(component.getGenericType(), component, path).nullable()));
        }
        String shape = Shapes.ofRecord(members.stream()
                .map(member -> Shapes.ofComponent(member.name, member.form.shape()))
                .toList());
        MethodHandle constructor = Handles.find(
                        lookup -> lookup.unreflectConstructor(opened(type, type.getDeclaredConstructor(types))))
                .asFixedArity();
        MethodHandle refused = REFUSED.bindTo(type).asType(methodType(type, RuntimeException.class));
        return new RecordParts(type, shape, catchException(constructor, RuntimeException.class, refused), members);
    }

    /**
     * Returns a handle that takes a {@link RowEncoder} and the record, and writes each component in turn.
     *
     * @param adapt changes the writer of each
     */
    MethodHandle writer(UnaryOperator<MethodHandle> adapt) {
        MethodHandle all = empty(methodType(void.class, RowEncoder.class, type));
        for (Member member : members) {
            all = foldArguments(filterArguments(adapt.apply(member.form.writer()), 1, member.accessor), all);
        }
        return all;
    }

    /**
     * Returns a handle that takes an {@link EncodedInput}, reads each component in turn, and makes the record.
     *
     * @param adapt changes the reader of each
     */
    MethodHandle reader(UnaryOperator<MethodHandle> adapt) {
        MethodHandle[] readers = members.stream()
                .map(member -> adapt.apply(member.form.reader()))
                .toArray(MethodHandle[]::new);
        return permuteArguments(
                filterArguments(constructor, 0, readers),
                methodType(type, EncodedInput.class),
                new int[readers.length]);
    }

    @SuppressWarnings("DoNotCallSuggester") // A handle calls it.
    static Object refused(Class<?> type, RuntimeException cause) {
        throw new IllegalArgumentException(
                ("The constructor of %s refused the components that were read: %s. It must accept all that is stored,"
                                + " and null or zero for a component that was added since.")
                        .formatted(type.getName(), cause),
                cause);
    }

    private static ComponentForm formOf(Type type, RecordComponent component, List<Class<?>> path) {
        if (type instanceof ParameterizedType generic && generic.getRawType() == List.class) {
            return ComponentForm.ofList(formOf(generic.getActualTypeArguments()[0], component, path));
        }
        if (type instanceof Class<?> plain) {
            if (plain.isRecord()) {
                RecordParts nested = of(plain, path);
                return new ComponentForm(
                        nested.shape, nested.writer(UnaryOperator.identity()), nested.reader(UnaryOperator.identity()));
            }
            ComponentForm form = plain.isEnum() ? ComponentForm.ofEnum(plain) : ComponentForm.ofScalar(plain);
            if (form != null) {
                return form;
            }
        }
        throw new IllegalArgumentException(
                ("Component '%s' of %s has the type %s, which Codecs.record cannot encode. Use a primitive or its box,"
                                + " String, byte[], UUID, BigDecimal, BigInteger, a value of java.time, an enum, a record"
                                + " without type parameters, or a List of one of these.")
                        .formatted(
                                component.getName(),
                                component.getDeclaringRecord().getName(),
                                component.getGenericType().getTypeName()));
    }

    private static void checkSlots(Class<?> type, Class<?>[] components) {
        int slots = Stream.of(components)
                .mapToInt(each -> each == long.class || each == double.class ? 2 : 1)
                .sum();
        if (slots > MAX_SLOTS) {
            throw new IllegalArgumentException(
                    "Record %s has %d components, if a long or a double counts twice, and the limit is %d. Move some into a nested record."
                            .formatted(type.getName(), slots, MAX_SLOTS));
        }
    }

    private static <T extends AccessibleObject> T opened(Class<?> type, T member) {
        if (!member.trySetAccessible()) {
            throw new IllegalArgumentException(
                    "Record %s is closed to Shardleaf. Make it public in an exported package, or add 'opens %s;' to %s."
                            .formatted(type.getName(), type.getPackageName(), type.getModule()));
        }
        return member;
    }
}
