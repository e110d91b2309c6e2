package dev.shardleaf.rebalance.stress;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;

/** All that a client can do, and how often it does it. */
@SuppressWarnings("ImmutableEnumChecker") // The actions have no state.
enum Step {
    // These touch only the client's own keys, so clients can race.
    GET(4, Reads::get),
    GET_ALL(4, Reads::getAll),
    SCAN(3, Reads::scan),
    PUT(8, Writes::put),
    PUT_LONG_ROW(2, Writes::putLongRow),
    PUT_ALL(8, Writes::putAll),
    BATCH(12, Writes::batch),
    INVOKE(3, Writes::invoke),
    INVOKE_ALL(8, Writes::invokeAll),
    LOAD(2, Writes::load),
    BULK_LOAD(3, Writes::bulkLoad),
    REMOVE_ALL(4, Removals::removeAll),
    TRANSACT(10, Transactions::transact),
    WRITE_UNDER_SNAPSHOT(2, Transactions::writeUnderSnapshot),
    SWEEP(2, client -> client.attemptOnDisk(client.node.store()::removeExpired)),
    COMPACT(3, client -> client.node.store().compact()),
    CHECKPOINT(3, client -> client.attemptOnDisk(client.node.store()::checkpoint)),
    SYNC(1, Writes::sync),
    PUMP(20, client -> client.cluster.mover.pump(client)),

    // These need the cluster to themselves.
    APPEND(2, Writes::append),
    REMOVE_RANGE(2, Removals::removeRange),
    CLEAR(1, Removals::clear),
    PASS_TIME(4, Removals::passTime),
    OPEN_SNAPSHOT(2, Transactions::openSnapshot),
    BEGIN(3, Transactions::begin),
    CHECK_VIEW(2, Transactions::checkView),
    END_VIEW(5, Transactions::endView),
    START_MOVE(6, client -> client.cluster.mover.start(client)),
    CHECK_BACKUPS(2, client -> client.cluster.mover.checkBackups()),
    WRITE_AND_CHECK_BACKUPS(3, client -> client.cluster.mover.writeAndCheckBackups(client)),
    HAND_OFF(3, client -> client.cluster.mover.handOff());

    /** Each step, as many times as its weight. */
    static final List<Step> ANY = Arrays.stream(values())
            .flatMap(step -> Collections.nCopies(step.weight, step).stream())
            .toList();

    static final List<Step> RACING = ANY.subList(0, ANY.indexOf(APPEND));

    private final int weight;
    private final Consumer<Client> action;

    Step(int weight, Consumer<Client> action) {
        this.weight = weight;
        this.action = action;
    }

    void takeAs(Client client) {
        client.cluster.tally.count(Tally.Event.STEP);
        action.accept(client);
    }
}
