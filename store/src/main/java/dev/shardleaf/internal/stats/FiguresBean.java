package dev.shardleaf.internal.stats;

import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.DynamicMBean;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import javax.management.ReflectionException;
import javax.management.openmbean.CompositeData;
import javax.management.openmbean.CompositeDataSupport;
import javax.management.openmbean.CompositeType;
import javax.management.openmbean.OpenDataException;
import javax.management.openmbean.OpenType;
import javax.management.openmbean.SimpleType;

/** Shows an interface's figures as read-only attributes, of types that any JMX client has. Each request takes them anew. */
final class FiguresBean<T> implements DynamicMBean {
    private final Class<T> type;
    private final Supplier<T> source;
    private final MBeanInfo info;

    FiguresBean(Class<T> type, Supplier<T> source) {
        this.type = type;
        this.source = source;
        MBeanAttributeInfo[] attributes = read().entrySet().stream()
                .map(figure -> describe(figure.getKey(), figure.getValue()))
                .toArray(MBeanAttributeInfo[]::new);
        this.info = new MBeanInfo(type.getName(), "See " + type.getName(), attributes, null, null, null);
    }

    @Override
    public MBeanInfo getMBeanInfo() {
        return info;
    }

    @Override
    public Object getAttribute(String name) throws AttributeNotFoundException {
        Object value = read().get(name);
        if (value == null) {
            throw new AttributeNotFoundException(type.getSimpleName() + " has no attribute " + name);
        }
        return value;
    }

    @Override
    public AttributeList getAttributes(String[] names) {
        Map<String, Object> figures = read();
        return new AttributeList(Arrays.stream(names)
                .filter(figures::containsKey)
                .map(name -> new Attribute(name, figures.get(name)))
                .toList());
    }

    @Override
    public void setAttribute(Attribute attribute) throws AttributeNotFoundException {
        throw new AttributeNotFoundException("Every attribute is read-only.");
    }

    @Override
    public AttributeList setAttributes(AttributeList attributes) {
        return new AttributeList();
    }

    @Override
    public Object invoke(String operation, Object[] arguments, String[] signature) throws ReflectionException {
        throw new ReflectionException(new NoSuchMethodException(operation), "There are no operations.");
    }

    private Map<String, Object> read() {
        Map<String, Object> figures = new LinkedHashMap<>();
        Getters.values(type, source.get()).forEach((getter, value) -> {
            String name = Character.toUpperCase(getter.charAt(0)) + getter.substring(1);
            Object present = value instanceof Optional<?> time && time.isPresent() ? time.get() : value;
            if (present instanceof Duration time) {
                figures.put(name + "Millis", time.toMillis());
            } else if (present instanceof Optional<?>) {
                figures.put(name + "Millis", -1L); // Only a time may be unknown.
            } else {
                figures.put(name, present instanceof Map<?, ?> counts ? composite(name, counts) : present);
            }
        });
        return figures;
    }

    private static MBeanAttributeInfo describe(String name, Object value) {
        Class<?> valueType = value instanceof CompositeData ? CompositeData.class : value.getClass();
        return new MBeanAttributeInfo(name, valueType.getName(), name, true, false, false);
    }

    private static CompositeData composite(String name, Map<?, ?> counts) {
        String[] keys = counts.keySet().stream().map(String::valueOf).toArray(String[]::new);
        Object[] values = counts.values().stream()
                .map(count -> ((Number) count).longValue())
                .toArray();
        OpenType<?>[] types = new OpenType<?>[keys.length];
        Arrays.fill(types, SimpleType.LONG);
        try {
            return new CompositeDataSupport(new CompositeType(name, name, keys, keys, types), keys, values);
        } catch (OpenDataException e) {
            throw new AssertionError(e);
        }
    }
}
