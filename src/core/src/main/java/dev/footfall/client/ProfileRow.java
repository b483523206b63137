package dev.footfall.client;

import dev.footfall.FootfallException;
import dev.footfall.feature.Column;
import dev.footfall.store.ProfileJson;
import dev.footfall.store.ProfileLookup;
import dev.footfall.store.Readiness;
import dev.footfall.value.ValueType;
import dev.footfall.window.Profile;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One key's features. A feature is named by its qualifier, whose prefix may be left out. */
public final class ProfileRow {
  private final Selection selection;
  private final ProfileLookup.Found found;
  private final long staleBefore;

  ProfileRow(Selection selection, ProfileLookup.Found found, long staleBefore) {
    this.selection = selection;
    this.found = found;
    this.staleBefore = staleBefore;
  }

  public List<String> key() {
    return found.profile().key();
  }

  /** The instant of the values; empty if the key has no row. */
  public Optional<Instant> asOf() {
    return found.known().isEmpty()
        ? Optional.empty()
        : Optional.of(Instant.ofEpochMilli(found.profile().asOf()));
  }

  /** The qualifiers that were read. */
  public List<String> features() {
    return selection.chosen.features().stream().map(Column::name).toList();
  }

  public Status status(String feature) {
    int place = selection.place(feature);
    if (isFilling(place)) {
      return Status.FILLING;
    } else if (selection.view.currentAt(qualifier(place)) < staleBefore) {
      return Status.STALE;
    } else if (!found.known().get(place)) {
      return Status.UNKNOWN;
    }
    return found.profile().values()[place] == null ? Status.NULL : Status.PRESENT;
  }

  /**
   * A Long, Integer, Short, Byte, Double, Float, BigDecimal, String, Boolean or {@code java.time}
   * object; a List for an array or a ROW; or a Map.
   */
  public @Nullable Object get(String feature) {
    return found.profile().values()[selection.place(feature)];
  }

  /** Throws unless the value is null or of that class. */
  public <T> @Nullable T get(String feature, Class<T> type) {
    Object value = get(feature);
    if (value != null && !type.isInstance(value)) {
      throw notA(feature, type.getSimpleName());
    }
    return type.cast(value);
  }

  /** For any whole number type. */
  public long getLong(String feature, long ifNull) {
    if (!type(feature).integral()) {
      throw notA(feature, "whole number");
    }
    return get(feature) instanceof Number number ? number.longValue() : ifNull;
  }

  /** For any number type. */
  public double getDouble(String feature, double ifNull) {
    if (!type(feature).numeric()) {
      throw notA(feature, "number");
    }
    return get(feature) instanceof Number number ? number.doubleValue() : ifNull;
  }

  /** What {@code footfall get --json} prints. */
  public String toJson() {
    return json(Map.of());
  }

  /** The same, with each feature's status under {@code meta:status}. */
  public String toJsonWithStatus() {
    Map<String, String> statuses = new LinkedHashMap<>();
    features()
        .forEach(feature -> statuses.put(feature, status(feature).name().toLowerCase(Locale.ROOT)));
    return json(statuses);
  }

  @Override
  public String toString() {
    return toJson();
  }

  private String json(Map<String, String> statuses) {
    Profile stored = found.profile();
    Map<String, Readiness> incomplete = new TreeMap<>();

    for (int place = 0; place < stored.values().length; place++) {
      Readiness readiness = selection.view.readiness().get(qualifier(place));
      if (readiness != null
          && !readiness.isCompleteAt(
              found.known().isEmpty() ? System.currentTimeMillis() : stored.asOf())) {
        incomplete.put(qualifier(place), readiness);
      }
    }
    return ProfileJson.line(selection.chosen, stored, incomplete, statuses);
  }

  private boolean isFilling(int place) {
    Readiness readiness = selection.view.readiness().get(qualifier(place));
    return readiness != null && readiness.filling() && found.profile().values()[place] == null;
  }

  private String qualifier(int place) {
    return selection.chosen.features().get(place).name();
  }

  private ValueType type(String feature) {
    return selection.chosen.features().get(selection.place(feature)).type();
  }

  private FootfallException notA(String feature, String wanted) {
    return new FootfallException(feature + " is " + type(feature) + ", not a " + wanted + ".");
  }
}
