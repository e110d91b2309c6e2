package dev.shardleaf.internal.transfer;

import static dev.shardleaf.internal.definition.TableProperties.INDEX;
import static dev.shardleaf.internal.definition.TableProperties.KEY_CODEC;
import static dev.shardleaf.internal.definition.TableProperties.METADATA;
import static dev.shardleaf.internal.definition.TableProperties.PARTITIONER;
import static dev.shardleaf.internal.definition.TableProperties.PARTITIONS;
import static dev.shardleaf.internal.definition.TableProperties.VALUE_CODEC;

import dev.shardleaf.PartitionState;
import dev.shardleaf.Store;
import dev.shardleaf.internal.LocalStore;
import dev.shardleaf.internal.catalog.Catalog;
import dev.shardleaf.internal.definition.Shapes;
import dev.shardleaf.internal.definition.TableDefinition;
import dev.shardleaf.internal.definition.TableProperties;
import dev.shardleaf.internal.partition.RawTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A store as a transfer sees it, and the way into this package, which is all that {@code rebalance} may use of the
 * store's internals. A supplier reads partitions through an {@link OutletGroup}, and a demander fills them through an
 * {@link IntakeGroup}. Thread-safe.
 */
public final class TransferStore {
    private static final String MONITOR_TYPE = "Transfer";

    private final Catalog catalog;

    public TransferStore(Store store) {
        catalog = LocalStore.catalogOf(store);
    }

    /** Throws {@link IllegalArgumentException} unless a table can have this name. */
    public static void checkTableName(String name) {
        TableDefinition.checkName("table", name);
    }

    public void checkOpen() {
        catalog.pool().readGate().checkNotClosed();
    }

    public Set<String> tableNames() {
        return catalog.names();
    }

    public @Nullable TransferTable find(String name) {
        RawTable table = catalog.find(name);
        return table == null ? null : new TransferTable(table);
    }

    /** Publishes a transfer's figures in JMX, if the store publishes its own. */
    public <T> void showTransfer(String name, Class<T> figures, Supplier<T> source) {
        catalog.monitor().show(MONITOR_TYPE, name, figures, source);
    }

    public void hideTransfer(String name) {
        catalog.monitor().hide(MONITOR_TYPE, name);
    }

    /**
     * Finds the tables that a supplier describes by their {@linkplain TransferTable#properties properties}, and creates
     * those that are missing, with every partition {@code EVICTED}.
     *
     * @throws MismatchException if one cannot hold the supplier's rows. None is then created.
     */
    public List<TransferTable> openTables(List<String> names, List<Map<String, String>> supplied) {
        if (names.size() != supplied.size()) {
            throw new MismatchException("the supplier describes %d tables".formatted(supplied.size()));
        }
        List<TableDefinition> definitions = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) {
            RawTable existing = catalog.find(names.get(i));
            TableDefinition next = existing == null ? define(names.get(i), supplied.get(i)) : existing.definition();
            checkMatch(next, supplied.get(i));
            definitions.add(next);
            if (next.options().partitions() != definitions.get(0).options().partitions()) {
                throw new MismatchException("the supplier's tables differ in their partition counts");
            }
        }
        List<TransferTable> tables = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) {
            RawTable table = catalog.findOrCreate(definitions.get(i), PartitionState.EVICTED);
            checkMatch(table.definition(), supplied.get(i)); // The host may have created it meanwhile.
            tables.add(new TransferTable(table));
            tables.get(i).follow(supplied.get(i));
        }
        return tables;
    }

    private static TableDefinition define(String name, Map<String, String> supplied) {
        try {
            return TableProperties.define(name, supplied, partitioner -> {
                throw new MismatchException(
                        "table '%s' has the partitioner '%s' there; create it here with that partitioner first"
                                .formatted(name, partitioner));
            });
        } catch (IllegalArgumentException e) {
            throw new MismatchException("table '%s' cannot be created here: %s".formatted(name, e.getMessage()));
        }
    }

    private static void checkMatch(TableDefinition local, Map<String, String> supplied) {
        Map<String, String> own = TableProperties.of(local);
        for (String property : List.of(PARTITIONS, INDEX, PARTITIONER, KEY_CODEC, VALUE_CODEC)) {
            String here = own.get(property);
            String there = supplied.get(property);
            if (here == null || there == null) {
                throw new MismatchException("a table's description lacks its %s".formatted(property));
            }
            boolean isCodec = property.equals(KEY_CODEC) || property.equals(VALUE_CODEC);
            if (isCodec && Shapes.areComparable(there, here)) {
                TransferTable.checkRecordsAgree(local.name(), property, here, there);
            } else if (!(isCodec ? TableDefinition.mayRead(here, there) : here.equals(there))) {
                throw new MismatchException("table '%s' has the %s %s there and %s here; create both alike"
                        .formatted(
                                local.name(), property, isCodec ? TableDefinition.describeCodec(there) : there, here));
            }
        }
        String metadata = own.get(METADATA);
        if (metadata != null && !metadata.equals(supplied.getOrDefault(METADATA, metadata))) {
            throw new MismatchException(
                    "table '%s' has other metadata there than here; create both alike".formatted(local.name()));
        }
    }
}
