package dev.footfall.client;

import dev.footfall.store.event.CurrentRow;
import java.time.Instant;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;

/** The current row of one key of a keyed table, as a {@link KeyedRows} query read it. */
public final class KeyedRow {
  private final CurrentRow row;

  KeyedRow(CurrentRow row) {
    this.row = row;
  }

  /**
   * Returns the row's columns by name, without computed columns and NULL values. The values have
   * the classes that {@link ProfileRow#get(String)} lists, and the types that their columns had
   * when the row last changed. A column that was declared after that has no value here.
   */
  public Map<String, Object> fields() {
    return Collections.unmodifiableMap(row.values());
  }

  /** Returns the version time, or empty if the row is from a snapshot or a file that gives none. */
  public Optional<Instant> versionTime() {
    return row.since();
  }

  /** Returns the row as one line of JSON, as {@code footfall get --table --json} prints it. */
  public String toJson() {
    return row.json();
  }

  /** Like {@link #toJson}, but adds the SQL type of each value, under {@code meta:types}. */
  public String toJsonWithTypes() {
    return row.jsonWithTypes();
  }

  @Override
  public String toString() {
    return toJson();
  }
}
