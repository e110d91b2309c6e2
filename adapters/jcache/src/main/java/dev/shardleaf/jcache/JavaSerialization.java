package dev.shardleaf.jcache;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.NotSerializableException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.OutputStream;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/** Java serialization with a manager's class loader. The streams apply the JVM's serialization filter themselves. */
final class JavaSerialization {
    private static final int DESCRIBED_IN_FULL = -1;

    private final ClassLoader loader;
    private final boolean outlivesJvm;

    // Most of a small object's stream describes its classes. While those cannot change, a number stands for each.
    private final Map<Class<?>, Integer> numbers = new ConcurrentHashMap<>();
    private final List<ObjectStreamClass> numbered = new CopyOnWriteArrayList<>();
    private final Map<String, Class<?>> resolved = new ConcurrentHashMap<>();

    JavaSerialization(ClassLoader loader, boolean outlivesJvm) {
        this.loader = loader;
        this.outlivesJvm = outlivesJvm;
    }

    byte[] write(Object object) {
        var bytes = new ByteArrayOutputStream(256);
        try (var out = new Output(bytes)) {
            out.writeObject(object);
        } catch (NotSerializableException e) {
            throw new CacheException(
                    "A %s cannot be cached, because %s is not Serializable. Make it so, or configure a codec."
                            .formatted(object.getClass().getName(), e.getMessage()),
                    e);
        } catch (IOException e) {
            throw new CacheException(
                    "A %s could not be serialized: %s"
                            .formatted(object.getClass().getName(), e),
                    e);
        }
        return bytes.toByteArray();
    }

    Object read(byte[] bytes, int offset, int length) {
        try (var in = new Input(new ByteArrayInputStream(bytes, offset, length))) {
            return in.readObject();
        } catch (IOException | ClassNotFoundException e) {
            throw new CacheException(
                    ("A cached object could not be read: %s. Its classes must pass the JVM's serialization filter, and the"
                                    + " manager's class loader must have them.")
                            .formatted(e),
                    e);
        }
    }

    private int numberOf(ObjectStreamClass descriptor) {
        Integer known = outlivesJvm ? Integer.valueOf(DESCRIBED_IN_FULL) : numbers.get(descriptor.forClass());
        if (known != null) {
            return known;
        }
        if (find(descriptor.getName()) != descriptor.forClass()) {
            return DESCRIBED_IN_FULL;
        }
        synchronized (numbered) {
            return numbers.computeIfAbsent(descriptor.forClass(), type -> {
                numbered.add(descriptor);
                return numbered.size() - 1;
            });
        }
    }

    private @Nullable Class<?> find(String name) {
        Class<?> type = resolved.get(name);
        if (type == null) {
            try {
                type = Class.forName(name, false, loader);
            } catch (ClassNotFoundException e) {
                return null;
            }
            resolved.put(name, type);
        }
        return type;
    }

    private final class Output extends ObjectOutputStream {
        Output(OutputStream out) throws IOException {
            super(out);
        }

        @Override
        protected void writeClassDescriptor(ObjectStreamClass descriptor) throws IOException {
            int number = numberOf(descriptor);
            writeInt(number);
            if (number == DESCRIBED_IN_FULL) {
                super.writeClassDescriptor(descriptor);
            }
        }
    }

    private final class Input extends ObjectInputStream {
        Input(InputStream in) throws IOException {
            super(in);
        }

        @Override
        protected ObjectStreamClass readClassDescriptor() throws IOException, ClassNotFoundException {
            int number = readInt();
            return number == DESCRIBED_IN_FULL ? super.readClassDescriptor() : numbered.get(number);
        }

        @Override
        protected Class<?> resolveClass(ObjectStreamClass descriptor) throws IOException, ClassNotFoundException {
            Class<?> type = find(descriptor.getName());
            return type != null ? type : super.resolveClass(descriptor);
        }

        @Override
        @SuppressWarnings("deprecation") // The stream needs the class of a proxy, not an instance.
        protected Class<?> resolveProxyClass(String[] names) throws IOException, ClassNotFoundException {
            Class<?>[] interfaces = new Class<?>[names.length];
            for (int i = 0; i < names.length; i++) {
                interfaces[i] = Class.forName(names[i], false, loader);
            }
            try {
                return Proxy.getProxyClass(loader, interfaces);
            } catch (IllegalArgumentException e) { // An interface is not public, and belongs to another loader.
                return super.resolveProxyClass(names);
            }
        }
    }
}
