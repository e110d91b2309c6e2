package dev.shardleaf.hashindex;

import dev.shardleaf.btree.BPlusTree;
import dev.shardleaf.core.LinkIndex;
import dev.shardleaf.core.LinkUpdater;
import dev.shardleaf.core.PageMemory;
import dev.shardleaf.core.RowBatch;
import dev.shardleaf.hashindex.internal.Slots;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongUnaryOperator;

/** What {@code BPlusTree} and {@link HashIndex} have in common. They are called by reflection, so signatures must agree. */
interface AnyIndex extends LinkIndex, AutoCloseable {
    /** The indexes under test. */
    enum Kind {
        TREE,
        HASH,
        /** Three entries fill a page, so that a few hundred keys need many buckets. Keys can collide in it. */
        TINY_HASH;

        AnyIndex open(PageMemory memory) {
            return view(
                    AnyIndex.class,
                    switch (this) {
                        case TREE -> new BPlusTree(memory);
                        case HASH -> new HashIndex(memory);
                        case TINY_HASH ->
                            new HashIndex(memory, CollidingKeys.PUBLIC_HASH, new Slots(memory.pageSize(), 64, 3));
                    });
        }
    }

    /** Either kind's cursor. */
    interface Cursor {
        boolean next();

        byte[] key();

        long link();
    }

    int maxKeyBytes();

    long size();

    long find(byte[] key);

    void findAll(RowBatch keys, long[] links);

    long put(byte[] key, long link);

    void putAll(RowBatch keys, long[] links, long[] previous);

    long remove(byte[] key);

    void removeAll(RowBatch keys, long[] previous);

    long invoke(byte[] key, LongUnaryOperator closure);

    void invokeAll(RowBatch keys, LinkUpdater closure, long[] previous);

    Cursor cursor();

    void verify();

    @Override
    void close();

    private static <T> T view(Class<T> type, Object target) {
        Map<Method, Method> methods = new ConcurrentHashMap<>();
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, args) -> {
            if (method.getName().equals("cursor")) {
                return view(
                        Cursor.class,
                        target instanceof BPlusTree tree
                                ? tree.cursor(new byte[0], null)
                                : ((HashIndex) target).cursor());
            }
            if (!methods.containsKey(method)) {
                methods.put(method, target.getClass().getMethod(method.getName(), method.getParameterTypes()));
            }
            try {
                return methods.get(method).invoke(target, args);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        }));
    }
}
