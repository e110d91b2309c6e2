package dev.shardleaf.internal.stats;

import dev.shardleaf.ShardleafException;
import dev.shardleaf.Store;
import dev.shardleaf.StoreStats;
import dev.shardleaf.TableStats;
import dev.shardleaf.core.internal.alert.Alerts;
import dev.shardleaf.internal.catalog.Catalog;
import dev.shardleaf.internal.catalog.Monitor;
import dev.shardleaf.internal.partition.RawTable;
import java.lang.management.ManagementFactory;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;

/** One store's beans in the platform's MBean server. Only a store with a JMX name loads this class. Thread-safe. */
public final class Jmx implements Monitor {
    private static final Pattern PLAIN_NAME = Pattern.compile("[\\w.-]+");

    private final MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    private final String storeName;
    private final ObjectName storeBean;
    private final Set<ObjectName> registered = new HashSet<>();

    private boolean closed;

    private Jmx(String storeName) {
        this.storeName = storeName;
        this.storeBean = objectName("type=Store,name=" + quote(storeName));
    }

    /** Opens a store and shows it under a name. A name that is in use is refused first. */
    public static Store open(String name, Supplier<Store> opener, Function<Store, Catalog> catalogOf) {
        Jmx jmx = new Jmx(name);
        if (jmx.server.isRegistered(jmx.storeBean)) {
            throw jmx.nameInUse();
        }
        Store store = opener.get();
        try {
            jmx.showStore(store);
            catalogOf.apply(store).showIn(jmx);
            return store;
        } catch (Throwable e) {
            jmx.close();
            store.close();
            throw e;
        }
    }

    @Override
    public void showTable(RawTable table) {
        show("Table", table.name(), TableStats.class, () -> TableFigures.of(table));
    }

    @Override
    public synchronized <T> void show(String type, String name, Class<T> figures, Supplier<T> source) {
        try {
            if (!closed) {
                register(partName(type, name), new FiguresBean<>(figures, source));
            }
        } catch (JMException | RuntimeException e) {
            Alerts.STORE.warn("Could not register " + partName(type, name) + " in JMX.", e);
        }
    }

    @Override
    public synchronized void hide(String type, String name) {
        unregister(partName(type, name));
    }

    @Override
    public synchronized void close() {
        closed = true;
        // The store's own bean goes last, since that frees the name for another store.
        List.copyOf(registered).stream().filter(name -> !name.equals(storeBean)).forEach(this::unregister);
        unregister(storeBean);
    }

    private synchronized void showStore(Store store) {
        try {
            register(storeBean, new FiguresBean<>(StoreStats.class, store::stats));
        } catch (InstanceAlreadyExistsException e) {
            throw nameInUse();
        } catch (JMException e) {
            throw new ShardleafException("Could not register " + storeBean + " in JMX: " + e.getMessage(), e);
        }
    }

    private void register(ObjectName name, FiguresBean<?> bean) throws JMException {
        server.registerMBean(bean, name);
        registered.add(name);
    }

    private void unregister(ObjectName name) {
        try {
            if (registered.remove(name)) {
                server.unregisterMBean(name);
            }
        } catch (JMException e) {
            // Someone else has unregistered it.
        }
    }

    private IllegalArgumentException nameInUse() {
        return new IllegalArgumentException(
                "Another store in this JVM has the JMX name '%s'. Close that one, or choose another jmxName."
                        .formatted(storeName));
    }

    private ObjectName partName(String type, String name) {
        return objectName("type=" + type + ",store=" + quote(storeName) + ",name=" + quote(name));
    }

    private static String quote(String name) {
        return PLAIN_NAME.matcher(name).matches() ? name : ObjectName.quote(name);
    }

    private static ObjectName objectName(String properties) {
        try {
            return new ObjectName("dev.shardleaf:" + properties);
        } catch (MalformedObjectNameException e) {
            throw new AssertionError(e);
        }
    }
}
