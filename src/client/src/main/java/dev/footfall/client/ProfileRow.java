package dev.footfall.client;

import dev.footfall.FootfallException;
import dev.footfall.schema.Column;
import dev.footfall.store.profile.ProfileLookup;
import dev.footfall.store.profile.ProfileLookup.Found;
import dev.footfall.store.profile.StatusRule;
import dev.footfall.value.ValueType;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The feature values of one key of a view, as a {@link Profiles} query read them. No method of this
 * class calls HBase.
 *
 * <p>A feature is named by its qualifier, such as {@code model:risk_score}, or without the prefix,
 * as {@code risk_score}. A method throws {@link FootfallException} if the query did not read the
 * feature.
 *
 * <p>A key that has no stored row still has a {@code ProfileRow}, with each feature's default. The
 * default is the feature's value over no events, such as 0 for a count, or null if the view has a
 * HAVING. Use {@link #status} to find out whether you can rely on a value.
 */
public final class ProfileRow {
  private final Selection selection;
  private final Found found;
  private final long staleBefore;

  ProfileRow(Selection selection, Found found, long staleBefore) {
    this.selection = selection;
    this.found = found;
    this.staleBefore = staleBefore;
  }

  /** Returns the text of each key column. */
  public List<String> key() {
    return found.profile().key();
  }

  /** Returns the time as of which the values were computed, or empty if the key has no row. */
  public Optional<Instant> asOf() {
    return !found.hasRow() || found.profile().asOf() == ProfileLookup.NO_AS_OF
        ? Optional.empty()
        : Optional.of(Instant.ofEpochMilli(found.profile().asOf()));
  }

  /** Returns the qualifiers of the features that the query read. */
  public List<String> features() {
    return selection.chosen.features().stream().map(Column::name).toList();
  }

  /** Returns the types that the key and the features had when the row was read. */
  public SqlTypes types() {
    return selection.types();
  }

  /** Returns the first {@link Status} that applies to the feature's value. */
  public Status status(String feature) {
    int index = selection.indexOf(feature);
    StatusRule rule = new StatusRule(selection.view, staleBefore);
    return Status.valueOf(rule.of(qualifier(index), found, index).name());
  }

  /**
   * Returns whether the value includes all the events of its window. Use this when the status is
   * {@link Status#STALE}, which takes precedence over {@link Status#INCOMPLETE}.
   */
  public boolean isComplete(String feature) {
    int index = selection.indexOf(feature);
    return selection.view.isComplete(qualifier(index), found, index);
  }

  /**
   * Returns a feature's value, or null if it has none.
   *
   * <p>A scalar is a {@code Long}, {@code Integer}, {@code Short}, {@code Byte}, {@code Double},
   * {@code Float}, {@code BigDecimal}, {@code String}, {@code Boolean} or {@code java.time} object,
   * according to its SQL type. An {@code ARRAY} or a {@code ROW} is a {@code List}, and a {@code
   * MAP} is a {@code Map}.
   *
   * @throws FootfallException if the feature's status is {@link Status#UNREADABLE}
   */
  public @Nullable Object get(String feature) {
    int index = selection.indexOf(feature);
    found.requireReadable(qualifier(index));
    return found.profile().values()[index];
  }

  /**
   * Like {@link #get(String)}, but casts the value to a class.
   *
   * @throws FootfallException if the value is neither null nor an instance of the class
   */
  public <T> @Nullable T get(String feature, Class<T> type) {
    Object value = get(feature);
    if (value != null && !type.isInstance(value)) {
      throw notA(feature, type.getSimpleName());
    }
    return type.cast(value);
  }

  /**
   * Returns the value of a feature of any integer type, or {@code ifNull} if the value is null.
   *
   * @throws FootfallException if the feature has another type, or is {@link Status#UNREADABLE}
   */
  public long getLong(String feature, long ifNull) {
    if (!type(feature).integral()) {
      throw notA(feature, "whole number");
    }
    return get(feature) instanceof Number number ? number.longValue() : ifNull;
  }

  /**
   * Returns the value of a feature of any numeric type, or {@code ifNull} if the value is null.
   *
   * @throws FootfallException if the feature is not numeric, or is {@link Status#UNREADABLE}
   */
  public double getDouble(String feature, double ifNull) {
    if (!type(feature).numeric()) {
      throw notA(feature, "number");
    }
    return get(feature) instanceof Number number ? number.doubleValue() : ifNull;
  }

  /** Returns the row as one line of JSON, as {@code footfall get --json} prints it. */
  public String toJson() {
    return json(found.missing());
  }

  /** Like {@link #toJson}, but lists every feature's status under {@code meta:status}. */
  public String toJsonWithStatus() {
    Map<String, String> statuses = new LinkedHashMap<>();
    StatusRule rule = new StatusRule(selection.view, staleBefore);
    for (int index = 0; index < selection.chosen.features().size(); index++) {
      statuses.put(qualifier(index), rule.of(qualifier(index), found, index).code());
    }
    found.missing().forEach(statuses::putIfAbsent);
    return json(statuses);
  }

  @Override
  public String toString() {
    return toJson();
  }

  private String json(Map<String, String> statuses) {
    return selection.json.line(
        found.profile(), selection.view.incomplete(selection.chosen, found), statuses);
  }

  private String qualifier(int index) {
    return selection.chosen.features().get(index).name();
  }

  private ValueType type(String feature) {
    return selection.chosen.features().get(selection.indexOf(feature)).type();
  }

  private FootfallException notA(String feature, String wanted) {
    return new FootfallException(feature + " is " + type(feature) + ", not a " + wanted + ".");
  }
}
