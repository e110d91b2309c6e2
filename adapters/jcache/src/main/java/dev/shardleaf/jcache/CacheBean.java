package dev.shardleaf.jcache;

import java.lang.management.ManagementFactory;
import java.net.URI;
import java.util.function.Supplier;
import javax.management.JMException;
import javax.management.ObjectName;
import javax.management.StandardMBean;

/** An MXBean of a cache, under the name that the standard gives it. */
final class CacheBean {
    private final String name;
    private final Supplier<StandardMBean> bean;
    private boolean wanted;
    private boolean registered;

    <T> CacheBean(String type, URI manager, String cache, Class<T> view, T implementation) {
        name = "javax.cache:type=%s,CacheManager=%s,Cache=%s".formatted(type, safe(manager.toString()), safe(cache));
        bean = () -> new StandardMBean(implementation, view, true);
    }

    synchronized boolean isShown() {
        return wanted;
    }

    synchronized void show(boolean on) {
        wanted = on;
        try {
            if (on && !registered) {
                ManagementFactory.getPlatformMBeanServer().registerMBean(bean.get(), new ObjectName(name));
                registered = true;
            } else if (!on && registered) {
                registered = false;
                ManagementFactory.getPlatformMBeanServer().unregisterMBean(new ObjectName(name));
            }
        } catch (JMException e) { // Managers of two class loaders may have one URI.
            CacheLog.warn("JMX refused a change of " + name + ".", e);
        }
    }

    private static String safe(String text) {
        return text.replaceAll("[,:=\n*?\"]", ".");
    }
}
