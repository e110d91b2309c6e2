package dev.shardleaf.jcache;

import javax.management.MBeanServerBuilder;
import javax.management.MBeanServerDelegate;

/** Gives the platform's MBean server the id by which the TCK finds it. */
public final class TckServerBuilder extends MBeanServerBuilder {
    @Override
    public MBeanServerDelegate newMBeanServerDelegate() {
        return new MBeanServerDelegate() {
            @Override
            public synchronized String getMBeanServerId() {
                return System.getProperty("org.jsr107.tck.management.agentId");
            }
        };
    }
}
