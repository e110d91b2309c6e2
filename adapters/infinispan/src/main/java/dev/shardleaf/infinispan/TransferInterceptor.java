package dev.shardleaf.infinispan;

import java.util.List;
import org.infinispan.commands.tx.PrepareCommand;
import org.infinispan.commands.write.PutKeyValueCommand;
import org.infinispan.commands.write.WriteCommand;
import org.infinispan.commons.util.concurrent.AggregateCompletionStage;
import org.infinispan.commons.util.concurrent.CompletionStages;
import org.infinispan.container.entries.InternalCacheValue;
import org.infinispan.container.impl.InternalEntryFactory;
import org.infinispan.context.Flag;
import org.infinispan.context.InvocationContext;
import org.infinispan.context.impl.FlagBitSets;
import org.infinispan.context.impl.TxInvocationContext;
import org.infinispan.factories.ComponentRegistry;
import org.infinispan.factories.impl.BasicComponentRegistry;
import org.infinispan.interceptors.AsyncInterceptorChain;
import org.infinispan.interceptors.DDAsyncInterceptor;
import org.infinispan.interceptors.impl.EntryWrappingInterceptor;
import org.infinispan.persistence.spi.InitializationContext;
import org.infinispan.persistence.spi.MarshallableEntryFactory;
import org.infinispan.transaction.impl.AbstractCacheTransaction;
import org.jspecify.annotations.Nullable;

/**
 * Takes the entries of an incoming state transfer away from Infinispan's own store writer, and gives them to a
 * {@link TransferWriter}. Infinispan's writer ignores an entry that fails, and in a transactional cache it sends them as
 * a batch that a store cannot tell from a user's commit, which {@link Arrivals} needs to.
 */
final class TransferInterceptor extends DDAsyncInterceptor {
    /** The merge after a network split has the first flag too, but its puts go to all owners like a user's. */
    private static final long TRANSFER_FLAGS = FlagBitSets.PUT_FOR_STATE_TRANSFER | FlagBitSets.CACHE_MODE_LOCAL;

    private final InternalEntryFactory values;
    private final MarshallableEntryFactory<Object, Object> entries;
    private final TransferWriter writer;

    private TransferInterceptor(InitializationContext context, BasicComponentRegistry components) {
        this.values = components.getComponent(InternalEntryFactory.class).wired();
        this.entries = context.getMarshallableEntryFactory();
        this.writer = new TransferWriter(context, components);
    }

    /** Adds one to a starting cache that may receive state, unless another Shardleaf store of that cache has. */
    static void install(InitializationContext context) {
        if (!context.getCache().getCacheConfiguration().clustering().cacheMode().needsStateTransfer()
                || context.getConfiguration().ignoreModifications()) {
            return;
        }
        // Components are taken as wired, because asking for a running one would wait for this very store to start.
        BasicComponentRegistry components =
                ComponentRegistry.componentOf(context.getCache(), BasicComponentRegistry.class);
        AsyncInterceptorChain chain =
                components.getComponent(AsyncInterceptorChain.class).wired();
        if (!chain.containsInterceptorType(TransferInterceptor.class)) {
            // On the way back, this is after the entry has its final value and before it enters Infinispan's memory.
            chain.addInterceptorAfter(
                    new TransferInterceptor(context, components),
                    chain.findInterceptorExtending(EntryWrappingInterceptor.class)
                            .getClass());
        }
    }

    @Override
    public Object visitPutKeyValueCommand(InvocationContext context, PutKeyValueCommand put) {
        if (!put.hasAllFlags(TRANSFER_FLAGS)) {
            return invokeNext(context, put);
        }
        put.addFlags(FlagBitSets.SKIP_CACHE_STORE);
        return context.isInTxScope()
                ? invokeNext(context, put)
                : invokeNextThenApply(context, put, (same, command, result) -> write(context, List.of(put), result));
    }

    /** A transactional cache applies each chunk of state as a transaction that commits in its prepare. */
    @Override
    @SuppressWarnings("rawtypes") // As Infinispan declares it.
    public Object visitPrepareCommand(TxInvocationContext context, PrepareCommand prepare) {
        AbstractCacheTransaction transaction = context.getCacheTransaction();
        if (transaction.getStateTransferFlag() != Flag.PUT_FOR_STATE_TRANSFER) {
            return invokeNext(context, prepare);
        }
        return invokeNextThenApply(
                context, prepare, (same, command, result) -> write(context, transaction.getAllModifications(), result));
    }

    private Object write(InvocationContext context, List<WriteCommand> puts, @Nullable Object result) {
        AggregateCompletionStage<Void> written = CompletionStages.aggregateCompletionStage();
        for (WriteCommand command : puts) {
            PutKeyValueCommand put = (PutKeyValueCommand) command;
            InternalCacheValue<Object> value = values.getValueFromCtx(put.getKey(), context);
            if (value != null) {
                written.dependsOn(
                        writer.write(entries.create(put.getKey(), value), put.getSegment(), put.getFlagsBitSet()));
            }
        }
        return delayedValue(written.freeze(), result);
    }
}
