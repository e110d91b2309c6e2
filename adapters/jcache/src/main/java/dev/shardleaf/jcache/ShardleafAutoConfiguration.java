package dev.shardleaf.jcache;

import org.springframework.beans.factory.config.BeanPostProcessor;

/**
 * Lets {@code @Cacheable} name any cache. Spring only looks caches up, and the standard has a manager know none until it is created.
 * Spring Boot finds this class by itself.
 */
public final class ShardleafAutoConfiguration implements BeanPostProcessor {
    /** For Spring. */
    public ShardleafAutoConfiguration() {}

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof ShardleafCacheManager manager) {
            manager.createCachesOnDemand();
        }
        return bean;
    }
}
