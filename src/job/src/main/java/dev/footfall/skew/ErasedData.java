package dev.footfall.skew;

import dev.footfall.erasure.ErasureTraces;
import dev.footfall.event.Limits;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.UserKeys;
import dev.footfall.serving.log.LoggedRequest;
import dev.footfall.store.meta.Erasures;
import dev.footfall.value.ValueJson;
import dev.footfall.value.ValueText;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Keeps erased users out of the report, and their erasure from looking like a fault. */
record ErasedData(Definitions definitions, Erasures erasures, ErasureTraces traces) {
  /** A job may take this long after the command to take a keyed table's rows out of its views. */
  private static final long KEYED_MILLIS = 30 * 60_000;

  /** Whether a request names an erased user, in a {@code user_id} column or in an input's key. */
  boolean isOfErasedUser(LoggedRequest request) {
    return !erasures.instants().isEmpty()
        && (request.inputs().stream().anyMatch(input -> isUsersRow(input.input(), input.key()))
            || request.rows().stream()
                .map(row -> row.request().texts().get(EventTable.USER_ID))
                .distinct()
                .anyMatch(json -> json != null && isErasedId(json)));
  }

  /** Whether a value, or a part of it, would be an erased user's id, whatever it really is. */
  boolean mayNameUser(@Nullable Object value) {
    if (value == null) {
      return false;
    } else if (value instanceof Map<?, ?> map) {
      return mayNameUser(map.keySet()) || mayNameUser(map.values());
    } else if (value instanceof Collection<?> parts) {
      return parts.stream().anyMatch(this::mayNameUser);
    }
    String text = ValueText.format(value);
    return erasures.instant(text) != Long.MIN_VALUE || erasures.hasAsFieldValue(text);
  }

  /** Whether a feature, as it was read, may have counted events that have been erased. */
  boolean mayAffect(View view, int feature, Read.Times read) {
    boolean keyed = definitions.allTablesOf(view).stream().anyMatch(EventTable::keyed);
    long pending =
        !isOfOneUser(view) && isBeforeErasure(read, keyed ? KEYED_MILLIS : 0)
            ? erasures.latest()
            : Long.MIN_VALUE;
    for (int measure : view.features().get(feature).measures()) {
      long instant = Math.max(pending, traces.missedBy(view, measure));
      long start =
          view.measures().get(measure).window().start(Math.min(read.earliest(), read.now()));
      if (instant != Long.MIN_VALUE && start <= instant + Limits.FUTURE_MILLIS) {
        return true;
      }
    }
    return false;
  }

  /** Whether the row of a keyed table that was read may have been erased since. */
  boolean mayAffect(EventTable table, Read.Times read) {
    return table.indexOf(EventTable.USER_ID) >= 0 && isBeforeErasure(read, 0);
  }

  private boolean isBeforeErasure(Read.Times read, long aftermath) {
    return !erasures.instants().isEmpty()
        && (!traces.describes(erasures)
            || read.now() < traces.finishedAt() + aftermath + Read.CLOCK_MARGIN);
  }

  private boolean isOfOneUser(View view) {
    return definitions.userColumn(view) >= 0
        && definitions.tablesOf(view).stream()
            .allMatch(
                table ->
                    table.joins().stream()
                        .noneMatch(join -> UserKeys.reachesOtherUsers(join, table)));
  }

  private boolean isUsersRow(String input, List<String> key) {
    IntStream inViews =
        definitions.views().stream()
            .filter(view -> view.name().equals(input))
            .mapToInt(definitions::userColumn);
    IntStream inTables =
        definitions.tables().stream()
            .filter(table -> table.name().equals(input))
            .flatMapToInt(
                table ->
                    IntStream.range(0, table.primaryKey().size())
                        .filter(i -> UserKeys.isUserColumn(table, table.primaryKey().get(i))));
    return IntStream.concat(inViews, inTables)
        .anyMatch(
            column ->
                column < key.size() && erasures.instant(input, key, column) != Long.MIN_VALUE);
  }

  private boolean isErasedId(String json) {
    try {
      return ValueJson.parse(ValueType.STRING, json) instanceof String id
          && erasures.instant(id) != Long.MIN_VALUE;
    } catch (IOException notScalar) {
      return false;
    }
  }
}
