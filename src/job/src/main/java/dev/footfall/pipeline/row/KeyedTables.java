package dev.footfall.pipeline.row;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.footfall.config.Settings;
import dev.footfall.eval.EventEvaluator;
import dev.footfall.event.Event;
import dev.footfall.feature.Definitions;
import dev.footfall.pipeline.runtime.EvaluatedEvent;
import dev.footfall.pipeline.runtime.IncompleteVersions;
import dev.footfall.pipeline.runtime.JoinStages;
import dev.footfall.pipeline.runtime.KeyGroups;
import dev.footfall.pipeline.runtime.StoredVersions;
import dev.footfall.pipeline.runtime.UserInput;
import dev.footfall.pipeline.runtime.WindowInput;
import dev.footfall.pipeline.state.RowState;
import dev.footfall.schema.EventTable;
import dev.footfall.store.hbase.StoreSettings;
import dev.footfall.store.meta.Erasures;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.ObjIntConsumer;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;

/**
 * One task's {@link CurrentRows} of all the keyed tables. A table that is only joined has none,
 * because no view counts its rows and the join has already settled its versions.
 */
public final class KeyedTables {
  private static final ObjectMapper JSON = new ObjectMapper();

  /**
   * What all the tables share.
   *
   * @param limit versions from this time on enter no view
   * @param views receives each change with the index of its view
   */
  record Context(long limit, long retentionMillis, ObjIntConsumer<WindowInput> views) {}

  private final Definitions definitions;
  private final ListState<byte[]> savedLayouts;
  private final boolean firstTask;

  /** By the table's index in the definitions. */
  private final Map<Integer, CurrentRows> tables = new HashMap<>();

  /** Restores the state, and drops that of the tables which no longer need any. */
  public KeyedTables(
      Definitions definitions,
      Settings settings,
      long limit,
      AbstractStreamOperator<?> operator,
      StateInitializationContext state,
      IntFunction<StoredVersions> stored,
      ObjIntConsumer<WindowInput> views)
      throws Exception {
    this.definitions = definitions;
    firstTask = operator.getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() == 0;
    savedLayouts =
        state
            .getOperatorStateStore()
            .getUnionListState(
                new ListStateDescriptor<>("row-layouts", BytePrimitiveArraySerializer.INSTANCE));
    Map<Integer, List<RowLayouts.Layout>> restored = new HashMap<>();
    for (byte[] json : savedLayouts.get()) {
      restored.putAll(
          JSON.readValue(json, new TypeReference<Map<Integer, List<RowLayouts.Layout>>>() {}));
    }

    RowState.Host host = RowState.Host.of(state.getKeyedStateStore(), operator, settings);
    Context context =
        new Context(limit, StoreSettings.versionRetention(settings).toMillis(), views);
    for (EventTable table : definitions.tables()) {
      if (table.keyed() && !JoinStages.isOnlyJoined(definitions, table)) {
        int id = definitions.idOf(table);
        tables.put(
            definitions.indexOf(table.name()),
            new CurrentRows(
                table,
                new RowState(host, stateName(id)),
                limit == Long.MAX_VALUE ? null : new RowState(host, stateName(id) + "-ahead"),
                new IncompleteVersions(
                    stored.apply(definitions.indexOf(table.name())),
                    id,
                    state.getOperatorStateStore(),
                    KeyGroups.of(operator.getRuntimeContext().getTaskInfo())),
                new RowLayouts(
                    definitions, table, Objects.requireNonNullElse(restored.remove(id), List.of())),
                new EventEvaluator(definitions, table, settings, operator.getUserCodeClassloader()),
                context));
      }
    }
    restored.keySet().forEach(id -> RowState.drop(host, stateName(id)));
  }

  public boolean isEmpty() {
    return tables.isEmpty();
  }

  public void begin(UserInput.Start start) {
    Optional.ofNullable(tables.get(start.table()))
        .ifPresent(rows -> rows.incomplete().stored().begin(start));
  }

  /** Says that every stored row of the fill has been applied. */
  public void endFill() {
    tables.values().forEach(rows -> rows.incomplete().stored().endFill());
  }

  /** Applies a version, and returns it with its final time and all its columns. */
  public Event apply(EvaluatedEvent version, long wall) {
    CurrentRows rows = tables.get(version.table());
    return rows == null ? Objects.requireNonNull(version.event()) : rows.apply(version, wall);
  }

  /** Starts to take the rows of these users out of the state and the views. */
  public void erase(Erasures erasures) {
    tables.values().forEach(rows -> rows.erase(erasures));
  }

  /** Does a little of the work of erasure and expiry. */
  public void tidy(long wall) {
    tables.values().forEach(rows -> rows.scan().turn(wall));
  }

  /** Passes on a few of the versions that {@link IncompleteVersions} can now complete. */
  public void correct(long now, Consumer<EvaluatedEvent> out) {
    tables.forEach((index, rows) -> rows.correct(index, now, out));
  }

  public void finishErasure(long wall) {
    tables.values().forEach(rows -> rows.scan().finish(wall));
  }

  /** Stores every change. The keyed state is complete only after this. */
  public void flush() {
    tables.values().forEach(CurrentRows::flush);
  }

  public void snapshot() throws Exception {
    for (CurrentRows rows : tables.values()) {
      rows.incomplete().snapshot();
    }

    Map<Integer, List<RowLayouts.Layout>> byId = new TreeMap<>();
    tables.forEach(
        (index, rows) -> byId.put(definitions.tableIds().get(index), rows.layouts().all()));
    savedLayouts.update(
        firstTask && !byId.isEmpty() ? List.of(JSON.writeValueAsBytes(byId)) : List.of());
  }

  private static String stateName(int tableId) {
    return "rows-" + tableId;
  }
}
